package analysis

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Grid is a kernel's number of blocks in each dimension. It is zero if that is not recorded.
type Grid [3]int64

// String returns a text such as "64x2x1", which is empty for the zero grid.
func (g Grid) String() string {
	if g == (Grid{}) {
		return ""
	}
	return fmt.Sprintf("%dx%dx%d", g[0], g[1], g[2])
}

// gridOf returns the grid that is the argument with a key.
func gridOf(args event.Args, key event.StringID) Grid {
	var arg event.Arg
	if !args.Find(key, &arg) {
		return Grid{}
	}
	switch arg.Type {
	case event.TripleArg:
		return Grid{arg.Int, arg.Y, arg.Z}
	case event.JSONArg, event.TextArg:
		return parseGrid(arg.Text)
	}
	return Grid{}
}

// parseGrid reads a list of three integers, as timelines hold it: [64, 2, 1].
func parseGrid(text []byte) Grid {
	var grid Grid
	rest := bytes.Trim(text, "[] ")
	for i := range grid {
		var number []byte
		number, rest, _ = bytes.Cut(rest, []byte(","))
		size, err := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
		if err != nil {
			return Grid{}
		}
		grid[i] = size
	}
	if len(rest) > 0 {
		return Grid{}
	}
	return grid
}
