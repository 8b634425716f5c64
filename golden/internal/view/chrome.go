package view

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type chromeEvent struct {
	Ph, Cat, Name, BP string
	PID, TID          int32
	TS, Dur           json.Number
	ID                uint64
	Args              map[string]json.RawMessage
}

func (e *chromeEvent) lane() string { return fmt.Sprint(e.PID, "/", e.TID) }

var chromeKinds = map[string]string{
	"gpu_memcpy": "memcpy", "gpu_memset": "memset", "user_annotation": "range", "gpu_user_annotation": "gpu_range", "cuda_sync": "sync",
}

var (
	plainKinds = strings.Fields("kernel graph migration overhead wave instruction wave_state sample")
	libraries  = strings.Fields("api cuda_runtime cuda_driver openacc openmp hsa rccl rocdecode rocjpeg roctx mpi os cublas cudnn")
)

// KindOf returns the kind that a category of either format stands for.
func KindOf(category string) string {
	switch {
	case chromeKinds[category] != "":
		return chromeKinds[category]
	case slices.Contains(libraries, category):
		return "api"
	case slices.Contains(plainKinds, category) || slices.Contains([]string{"memcpy", "memset", "range", "gpu_range", "sync"}, category):
		return category
	}
	return "other"
}

// nanoseconds parses microseconds without a float.
func nanoseconds(n json.Number) int64 {
	whole, fraction, _ := strings.Cut(string(n), ".")
	ns, _ := strconv.ParseInt(whole+(fraction + "000")[:3], 10, 64)
	return ns
}

func readChrome(data []byte) (*Timeline, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("invalid UTF-8")
	}
	var file struct {
		BaseTimeNanoseconds int64
		TraceEvents         []chromeEvent
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	r := chromeReader{
		Timeline: &Timeline{Origin: file.BaseTimeNanoseconds},
		names:    map[string]string{}, innermost: map[string]*Slice{}, ends: map[uint64]*[2]string{}, waiting: map[uint64]*Slice{},
	}
	for i := range file.TraceEvents {
		if err := r.add(&file.TraceEvents[i]); err != nil {
			return nil, fmt.Errorf("event %d: %w", i, err)
		}
	}
	for id, ends := range r.ends {
		a := Arrow{id, r.innermost[ends[0]], r.innermost[ends[1]]}
		waiting := r.waiting[id]
		if waiting != nil {
			a.To = waiting
		}
		if a.From == nil || a.To == nil || a.To.Start < a.From.Start && (waiting == nil || waiting.Start+waiting.Duration <= a.From.Start) {
			return nil, fmt.Errorf("arrow %d dangles or points back", id)
		}
		r.Arrows = append(r.Arrows, a)
	}
	slices.SortFunc(r.Arrows, func(a, b Arrow) int { return cmp.Compare(a.ID, b.ID) })
	return r.Timeline, nil
}

type chromeReader struct {
	*Timeline
	names     map[string]string     // by lane, where tid 0 is the process
	innermost map[string]*Slice     // by lane and start: the one that an arrow there binds to
	ends      map[uint64]*[2]string // keys of innermost
	waiting   map[uint64]*Slice     // by arrow, the kernel within which a collective's arrow ends
}

func (r *chromeReader) add(e *chromeEvent) error {
	args := map[string]string{}
	for key, raw := range e.Args {
		text := string(raw)
		_ = json.Unmarshal(raw, &text) // a string loses its quotes, and all else stays as written
		args[key] = text
	}
	place := e.lane() + "@" + string(e.TS)
	switch e.Ph {
	case "M":
		if strings.HasSuffix(e.Name, "_name") {
			r.names[e.lane()] = args["name"]
		}
	case "C":
		value, err := strconv.ParseFloat(args["value"], 64)
		r.Counters = append(r.Counters, Point{e.Name, nanoseconds(e.TS), value})
		return err
	case "X", "i":
		if e.TID <= 0 || r.names[e.lane()] == "" {
			return fmt.Errorf("lane %s is invalid or has no name", e.lane())
		}
		s := &Slice{
			Start: nanoseconds(e.TS), Duration: nanoseconds(e.Dur), Name: e.Name, Kind: KindOf(e.Cat), Category: e.Cat,
			Process: r.names[fmt.Sprint(e.PID, "/0")], Row: r.names[e.lane()], Lane: e.lane(), Args: args, Instant: e.Ph == "i",
		}
		if args["domain"] == e.Cat { // the input's own word, though it is spelled as a kind
			s.Kind = "other"
		}
		r.Slices, r.innermost[place] = append(r.Slices, s), s
	case "s", "f":
		if r.ends[e.ID] == nil {
			r.ends[e.ID] = &[2]string{}
		}
		end := &r.ends[e.ID][strings.Index("sf", e.Ph)]
		if *end != "" || e.Ph == "f" && e.BP != "e" {
			return fmt.Errorf("arrow %d repeats or binds to the next slice", e.ID)
		}
		*end = place
		if e.Ph == "f" && e.Cat == "collective" {
			s, at := r.Slices[len(r.Slices)-1], nanoseconds(e.TS)
			if s.Lane != e.lane() || at < s.Start || at >= s.Start+s.Duration {
				return fmt.Errorf("arrow %d does not end within the slice before it", e.ID)
			}
			r.waiting[e.ID] = s
		}
	default:
		return fmt.Errorf("unexpected phase %q", e.Ph)
	}
	return nil
}
