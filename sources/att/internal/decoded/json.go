package decoded

import (
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// numberedKeys calls each for every member of an object whose key is a number.
func numberedKeys(s *jsonscan.Scanner, each func(int)) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		if n, err := strconv.Atoi(string(s.Key())); err == nil && n >= 0 {
			each(n)
		} else {
			s.Skip()
		}
	}
}

// integers reads a row of at least so many integers into row.
func integers(s *jsonscan.Scanner, row []int64, least int) ([]int64, bool) {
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
func eachRow(s *jsonscan.Scanner, least int, each func([]int64)) {
	var row []int64
	for ok := s.Array(); ok; ok = s.NextItem() {
		row, ok = integers(s, row, least)
		if ok {
			each(row)
		}
	}
}

// member calls parse for the member of an object that has this key.
func member(s *jsonscan.Scanner, key string, parse func()) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == key {
			parse()
		} else {
			s.Skip()
		}
	}
}

// columns reads a row of mixed values, and skips those for which parse returns false.
func columns(s *jsonscan.Scanner, parse func(column int) bool) {
	for column, ok := 0, s.Array(); ok; column, ok = column+1, s.NextItem() {
		if !parse(column) {
			s.Skip()
		}
	}
}
