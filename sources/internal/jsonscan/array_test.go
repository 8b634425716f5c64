package jsonscan

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

// An arrayOutcome is all that a caller can see of reading {"list":[...],"after":...}.
type arrayOutcome struct {
	elements []string
	after    string
	fault    string
}

func readDocument(r io.Reader, readList func(*Scanner, *arrayOutcome)) (out arrayOutcome) {
	s := NewSized(r, 0)
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == "list" {
			readList(s, &out)
		} else {
			out.after = s.String()
		}
	}
	out.fault = fmt.Sprint(s.End())
	return out
}

func parseCompact(s *Scanner, list *[]string) {
	value := s.AppendValue(nil)
	if s.Err() == nil {
		*list = append(*list, string(value))
	}
}

func plainLoop(s *Scanner, out *arrayOutcome) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		parseCompact(s, &out.elements)
	}
}

// inChunks also notes the number of elements in each result.
func inChunks(size int, counts *[]int) func(*Scanner, *arrayOutcome) {
	return func(s *Scanner, out *arrayOutcome) {
		reader := ArrayReader[[]string]{ChunkSize: size, Parse: parseCompact, Take: func(list *[]string) error {
			out.elements = append(out.elements, *list...)
			*counts = append(*counts, len(*list))
			*list = (*list)[:0]
			return nil
		}}
		reader.Read(s)
	}
}

func document(element, separator string) string {
	elements := make([]string, 60)
	for i := range elements {
		elements[i] = strings.ReplaceAll(element, "#", fmt.Sprint(i*i))
	}
	return `{"list":[` + strings.Join(elements, separator) + "],\n" + `"after":"the end"}`
}

func TestArrayReaderAgreesWithAPlainLoop(t *testing.T) {
	plain := document(`{"ph":"X","ts":#}`, ",\n")
	cases := map[string]string{
		"plain":                  plain,
		"indented":               document("{\n  \"ph\": \"X\", \"ts\": #\n }", " ,\r\n "),
		"nested like an element": document(`{"ph":[{"ph":#},{"ph":2},{"ph":3}],"ts":#}`, ","),
		"a string like elements": document(`{"ph":"#},{\"ph\":1},{","ph":"x,{"}`, ","),
		"strings like rows":      document(`["a,[#],[2],[",#]`, ","),
		"numbers":                document(`1#`, ","),
		"another array follows":  strings.TrimSuffix(plain, "}") + "," + plain[1:],
		"empty":                  `{"list":[],"after":"x"}`,
		"null":                   `{"list":null,"after":"x"}`,
		"a bad value":            strings.Replace(plain, ":1600", ":oops", 1),
		"a missing comma":        strings.Replace(plain, "1600},", "1600}", 1),
		"two commas":             strings.Replace(plain, "1600},", "1600},,", 1),
		"a last comma":           strings.Replace(plain, "}]", "},]", 1),
		"a fault behind":         plain + "\n?",
		"cut in an element":      plain[:strings.Index(plain, "1600")+2],
		"cut behind an element":  plain[:strings.Index(plain, "1600")+5],
		"cut behind a comma":     plain[:strings.Index(plain, "1600")+6],
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, text := range cases {
		t.Run(name, func(t *testing.T) {
			want := readDocument(strings.NewReader(text), plainLoop)
			for size := 1; size < 200; size += 3 {
				var counts [2][]int
				for i, threads := range []int{1, 16} {
					runtime.GOMAXPROCS(threads)
					require.Equal(t, want, readDocument(strings.NewReader(text), inChunks(size, &counts[i])), "chunks of %d bytes", size)
				}
				require.Equal(t, counts[0], counts[1], "chunks of %d bytes", size)
			}
		})
	}
}

func TestArrayReaderParsesChunksAndReportsAFailedRead(t *testing.T) {
	text := document(`{"ph":"X","ts":#}`, ",")
	failing := func() io.Reader {
		return io.MultiReader(strings.NewReader(text[:900]), iotest.ErrReader(errors.New("bad disk")))
	}
	want := readDocument(failing(), plainLoop)
	require.Equal(t, "bad disk", want.fault)
	require.Equal(t, want, readDocument(failing(), inChunks(100, new([]int))))

	s := New(strings.NewReader(text[len(`{"list":`):]))
	var serial, chunked int
	reader := ArrayReader[[]bool]{
		ChunkSize: 100,
		Parse: func(own *Scanner, list *[]bool) {
			own.Skip()
			*list = append(*list, own == s)
		},
		Take: func(list *[]bool) error {
			if slices.Contains(*list, true) {
				serial += len(*list)
			} else {
				chunked += len(*list)
			}
			*list = nil
			return nil
		},
	}
	reader.Read(s)
	require.Equal(t, 60, serial+chunked)
	require.Less(t, serial, 10)
}

func TestArrayReaderStopsWithTheErrorOfTake(t *testing.T) {
	for failAt := range 5 {
		s := New(strings.NewReader("[" + strings.Repeat(`{"a":1},`, 100) + "{}]"))
		calls := 0
		reader := ArrayReader[[]string]{ChunkSize: 40, Parse: parseCompact, Take: func(*[]string) error {
			calls++
			if calls > failAt {
				return io.ErrClosedPipe
			}
			return nil
		}}
		reader.Read(s)
		require.ErrorIs(t, s.Err(), io.ErrClosedPipe)
		require.Equal(t, failAt+1, calls)
	}
}

func TestArrayThatMayBeUnclosed(t *testing.T) {
	body := "[" + strings.Repeat(`{"a":1},`, 20) + `{"a":1}`
	for ending, valid := range map[string]bool{"": true, ",": true, ",\n": true, "]": true, ", ]": true, ",{": false, "]]": false, ",,": false} {
		for size := 1; size < 60; size++ {
			s := New(strings.NewReader(body + ending))
			count := 0
			reader := ArrayReader[[]string]{ChunkSize: size, MayBeUnclosed: true, Parse: parseCompact, Take: func(list *[]string) error {
				count += len(*list)
				*list = nil
				return nil
			}}
			reader.Read(s)
			require.Equal(t, valid, s.End() == nil, "%q", ending)
			require.Equal(t, 21, count)
		}
	}
}
