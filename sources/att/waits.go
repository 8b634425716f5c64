package att

import (
	"slices"
	"strconv"
	"strings"
)

// The hardware counts a wave's memory operations that are in flight, and a wait
// blocks until a counter has fallen to some number. The trace does not say which
// executions a wait retired, so the wave is replayed.

type counter int

// The counters, in the order in which a wait handles them.
const (
	sharedCounter counter = iota // LDS; up to gfx11 also scalar memory and messages
	loadCounter                  // up to gfx9 also stores
	storeCounter
	scalarCounter
	sampleCounter
	rayCounter
	counters
)

var counterNames = map[string]counter{
	"lgkmcnt": sharedCounter, "dscnt": sharedCounter, "vmcnt": loadCounter, "loadcnt": loadCounter,
	"vscnt": storeCounter, "storecnt": storeCounter, "kmcnt": scalarCounter, "samplecnt": sampleCounter, "bvhcnt": rayCounter,
}

// A memoryUse is what an instruction does to the counters.
type memoryUse struct {
	raises    []counter
	unordered bool // it may complete before earlier operations
	limits    []limit
}

// A limit is the number of operations that a wait leaves in flight.
type limit struct {
	counter counter
	left    int
}

func memoryUseOf(text string, generation int) memoryUse {
	name, operands, _ := strings.Cut(text, " ")
	vector, scalar := loadCounter, sharedCounter
	if generation >= 10 && strings.Contains(name, "store") {
		vector = storeCounter
	}
	if generation >= 12 {
		scalar = scalarCounter
	}
	switch {
	case strings.HasPrefix(name, "s_wait"):
		return memoryUse{limits: limitsOf(name, operands)}
	case hasPrefix(name, "s_load", "s_store", "s_buffer_load", "s_buffer_store"):
		return memoryUse{raises: []counter{scalar}, unordered: true}
	case strings.HasPrefix(name, "s_sendmsg"):
		return memoryUse{raises: []counter{scalar}}
	case strings.HasPrefix(name, "ds_"):
		return memoryUse{raises: []counter{sharedCounter}}
	case strings.HasPrefix(name, "flat_"):
		return memoryUse{raises: []counter{sharedCounter, vector}, unordered: true}
	case generation >= 12 && hasPrefix(name, "image_sample", "image_gather"):
		return memoryUse{raises: []counter{sampleCounter}}
	case generation >= 12 && strings.HasPrefix(name, "image_bvh"):
		return memoryUse{raises: []counter{rayCounter}}
	case hasPrefix(name, "global_", "buffer_", "tbuffer_", "scratch_", "image_") && !strings.Contains(name, "prefetch"):
		return memoryUse{raises: []counter{vector}}
	}
	return memoryUse{}
}

// limitsOf parses "s_waitcnt vmcnt(1) lgkmcnt(0)", "s_waitcnt_vscnt null, 0x0",
// "s_wait_dscnt 0x1" and "s_wait_loadcnt_dscnt 0x100", which has a byte for each.
func limitsOf(name, operands string) (limits []limit) {
	words := strings.FieldsFunc(operands, func(r rune) bool { return strings.ContainsRune(" \t,&()", r) })
	add := func(counterName, number string, shift int) {
		c, known := counterNames[counterName]
		if n, err := strconv.ParseUint(number, 0, 16); known && err == nil {
			limits = append(limits, limit{c, int(n >> shift & 0xff)})
		}
	}
	for i := 0; i+1 < len(words); i++ {
		add(words[i], words[i+1], 0)
	}
	if named := strings.Split(name, "_"); len(words) > 0 {
		for i, counterName := range named {
			add(counterName, words[len(words)-1], 8*(len(named)-1-i))
		}
	}
	slices.SortFunc(limits, func(a, b limit) int { return int(a.counter - b.counter) })
	return limits
}

// A link joins two instructions of a wave, by their indexes.
type link struct{ memory, wait int }

// A listedWait is one retirement in the decoder's list, which has lines and no times.
type listedWait struct{ wait, memory int64 }

// linkWaits returns, by wait, a link from each memory instruction to the wait that retires it.
func linkWaits(w *wave, rows []*codeRow, links []link) []link {
	links = replay(rows, links[:0])
	agrees := slices.EqualFunc(links, w.waits, func(l link, listed listedWait) bool {
		return listed == listedWait{w.instructions[l.wait].line, w.instructions[l.memory].line}
	})
	if agrees || len(w.waits) == 0 {
		return links
	}
	return followList(w, rows, links[:0])
}

func replay(rows []*codeRow, links []link) []link {
	var (
		inFlight  [counters][]int
		unordered [counters]bool
		retired   = make([]bool, len(rows)) // as an operation can be in two counters
	)
	for i, row := range rows {
		if row == nil {
			continue
		}
		for _, c := range row.raises {
			inFlight[c], unordered[c] = append(inFlight[c], i), unordered[c] || row.unordered
		}
		for _, l := range row.limits {
			n := len(inFlight[l.counter]) - l.left
			if n <= 0 || unordered[l.counter] && l.left > 0 {
				continue
			}
			for _, memory := range inFlight[l.counter][:n] {
				if !retired[memory] {
					links, retired[memory] = append(links, link{memory, i}), true
				}
			}
			inFlight[l.counter], unordered[l.counter] = inFlight[l.counter][n:], false
		}
	}
	return links
}

// followList believes the decoder where it knows better than the replay. Each
// listed line stands for its oldest execution that is still in flight.
func followList(w *wave, rows []*codeRow, links []link) []link {
	inFlight, list := map[int64][]int{}, w.waits
	for i := range w.instructions {
		line := w.instructions[i].line
		for ; len(list) > 0 && list[0].wait == line && len(inFlight[list[0].memory]) > 0; list = list[1:] {
			executions := inFlight[list[0].memory]
			links, inFlight[list[0].memory] = append(links, link{executions[0], i}), executions[1:]
		}
		if rows[i] == nil || len(rows[i].limits) == 0 {
			inFlight[line] = append(inFlight[line], i)
		}
	}
	return links
}
