package decoded

import (
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// A jsonFile is a file of the directory during one pass over it.
type jsonFile struct {
	*jsonscan.Scanner
	losses map[string]int64 // by what was left out
}

// lose counts things that are left out, unless the scan has failed, which is counted itself.
func (s *jsonFile) lose(what string, n int64) {
	if n == 0 || s.Err() != nil {
		return
	}
	if s.losses == nil {
		s.losses = map[string]int64{}
	}
	s.losses[what] += n
}

// skipRows passes over a value, and returns the number of rows in it: arrays, at any
// depth, that begin with a number or a string.
func skipRows(s *jsonFile) (rows int64) {
	switch s.Peek() {
	case '{':
		for ok := s.Object(); ok; ok = s.NextKey() {
			rows += skipRows(s)
		}
	case '[':
		for column, ok := 0, s.Array(); ok; column, ok = column+1, s.NextItem() {
			if c := s.Peek(); column == 0 && c != '[' && c != '{' {
				rows++
			}
			rows += skipRows(s)
		}
	default:
		s.Skip()
	}
	return rows
}

// numberedKeys calls each for every member of an object whose key is a number. Any other
// member is lost.
func numberedKeys(s *jsonFile, each func(int)) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		if n, err := strconv.Atoi(string(s.Key())); err == nil && n >= 0 {
			each(n)
		} else {
			s.lose("entries whose key should be a number and is not", max(skipRows(s), 1))
		}
	}
}

// integers reads a row of at least so many integers into row.
func integers(s *jsonFile, row []int64, least int) ([]int64, bool) {
	const most = 64
	row = row[:0]
	for ok := s.Array(); ok; ok = s.NextItem() {
		if len(row) < most {
			row = append(row, s.Int())
		} else {
			s.Skip()
		}
	}
	if len(row) < least {
		s.Expected(fmt.Sprintf("%d numbers in the row before this", least))
	}
	return row, s.Err() == nil
}

// eachRow reads a list of rows of integers.
func eachRow(s *jsonFile, least int, each func([]int64)) {
	var row []int64
	for ok := s.Array(); ok; ok = s.NextItem() {
		row, ok = integers(s, row, least)
		if ok {
			each(row)
		}
	}
}

// eachRecord is eachRow for rows that do not depend on each other, so that salvaging can
// drop one and go on.
func eachRecord(s *jsonFile, least int, each func([]int64)) {
	var row []int64
	s.EachRecord(func() {
		var ok bool
		row, ok = integers(s, row, least)
		if ok {
			each(row)
		}
	})
}

// recordsIn is eachRecord for the member of an object that a file of records must have.
func recordsIn(s *jsonFile, key string, least int, each func([]int64)) {
	found := member(s, key, func() { eachRecord(s, least, each) })
	if !found {
		s.Stop(fault.Brokenf("the file has no list %q", key))
	}
}

// member calls parse for the member of an object that has this key, and reports whether
// there is one.
func member(s *jsonFile, key string, parse func()) (found bool) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == key {
			found = true
			parse()
		} else {
			s.Skip()
		}
	}
	return found
}

// columns reads a row of mixed values, and skips those for which parse returns false.
func columns(s *jsonFile, parse func(column int) bool) {
	for column, ok := 0, s.Array(); ok; column, ok = column+1, s.NextItem() {
		if !parse(column) {
			s.Skip()
		}
	}
}
