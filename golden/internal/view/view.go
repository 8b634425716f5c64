// Package view reads timelines as a viewer would. It shares no code with the
// product, so that tests check our output and not our own idea of it.
package view

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A Timeline is the content of a trace file.
type Timeline struct {
	Origin   int64
	Slices   []*Slice
	Arrows   []Arrow
	Counters []Point
}

// A Slice is one box. Kind is the word of the flags, in either format.
type Slice struct {
	Start, Duration int64
	Name, Kind      string
	Category        string // as written
	Process, Row    string
	Lane            string // tells rows of one name apart
	Args            map[string]string
	Instant         bool // written as a point in time
}

// An Arrow links two slices.
type Arrow struct {
	ID       uint64
	From, To *Slice
}

// A Point is one value of a counter.
type Point struct {
	Row   string
	Time  int64
	Value float64
}

// Read reads a Chrome JSON or Perfetto file, which may be gzipped.
func Read(path string) (*Timeline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		r.Multistream(false) // as Perfetto v47 reads it
		if data, err = io.ReadAll(r); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(data, []byte("{")) {
		return readChrome(data)
	}
	return readPerfetto(data)
}

// End returns the slice's end.
func (s *Slice) End() int64 { return s.Start + s.Duration }

// Int returns an integer argument, or 0.
func (s *Slice) Int(key string) int64 {
	v, _ := strconv.ParseInt(s.Args[key], 10, 64)
	return v
}

// String identifies the slice by its times, kind and name.
func (s *Slice) String() string {
	return fmt.Sprintf("%d+%d %s %s", s.Start, s.Duration, s.Kind, s.Name)
}

// Detail is String with the arguments.
func (s *Slice) Detail() string {
	var b strings.Builder
	b.WriteString(s.String())
	for _, key := range slices.Sorted(maps.Keys(s.Args)) {
		fmt.Fprintf(&b, " | %s=%s", key, s.Args[key])
	}
	return b.String()
}

// OfKind returns the slices of the given kinds, by start.
func (t *Timeline) OfKind(kinds ...string) []*Slice {
	list := slices.DeleteFunc(slices.Clone(t.Slices), func(s *Slice) bool { return !slices.Contains(kinds, s.Kind) })
	slices.SortStableFunc(list, func(a, b *Slice) int { return cmp.Compare(a.Start, b.Start) })
	return list
}

// Named returns the first slice with this kind and name, or nil.
func (t *Timeline) Named(kind, name string) *Slice {
	for _, s := range t.OfKind(kind) {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Lines describes each of a list, and sorts the lines.
func Lines[T any](list []T, describe func(T) string) []string {
	lines := make([]string, len(list))
	for i, item := range list {
		lines[i] = describe(item)
	}
	slices.Sort(lines)
	return lines
}

// SliceLines and ArrowLines are what two equal timelines have in common.
func (t *Timeline) SliceLines() []string { return Lines(t.Slices, (*Slice).String) }

// ArrowLines describes the arrows by their ends.
func (t *Timeline) ArrowLines() []string {
	return Lines(t.Arrows, func(a Arrow) string { return a.From.String() + " -> " + a.To.String() })
}

// Crossing returns two slices of one lane that partly overlap, if there are any.
func (t *Timeline) Crossing() (a, b *Slice) {
	ordered := slices.SortedStableFunc(slices.Values(t.Slices), func(a, b *Slice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Duration, a.Duration))
	})
	stacks := map[string][]*Slice{}
	for _, s := range ordered {
		stack := stacks[s.Lane]
		for len(stack) > 0 && stack[len(stack)-1].End() <= s.Start {
			stack = stack[:len(stack)-1]
		}
		if len(stack) > 0 && stack[len(stack)-1].End() < s.End() {
			return stack[len(stack)-1], s
		}
		stacks[s.Lane] = append(stack, s)
	}
	return nil, nil
}
