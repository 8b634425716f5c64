package analysis

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Grid is a kernel's number of blocks in each dimension. If only their product is recorded,
// that is the first and the others are zero. It is all zero if nothing is recorded.
type Grid [3]int64

// String returns a text such as "64x2x1" or "128", which is empty for the zero grid.
func (g Grid) String() string {
	switch g {
	case Grid{}:
		return ""
	case Grid{g[0]}:
		return strconv.FormatInt(g[0], 10)
	}
	return fmt.Sprintf("%dx%dx%d", g[0], g[1], g[2])
}

// gridKeys are the arguments in which kernels state their grids.
type gridKeys struct {
	grid, blocks event.StringID
	// The Perfetto files of rocprofv3 have these two, which count work-items.
	gridSize, workgroupSize event.StringID
}

func newGridKeys(t *event.Trace) gridKeys {
	return gridKeys{
		grid: t.Intern("grid"), blocks: t.Intern("blocks"),
		gridSize: t.Intern("grid_size"), workgroupSize: t.Intern("workgroup_size"),
	}
}

// gridOf returns the grid that a kernel's arguments state.
func (k gridKeys) gridOf(args event.Args) Grid {
	var arg event.Arg
	if args.Find(k.grid, &arg) {
		switch arg.Type {
		case event.TripleArg:
			return Grid{arg.Int, arg.Y, arg.Z}
		case event.JSONArg, event.TextArg:
			return parseGrid(arg.Text)
		}
	}
	items, perBlock := integerArg(args, k.gridSize), integerArg(args, k.workgroupSize)
	if items > 0 && perBlock > 0 {
		return Grid{(items-1)/perBlock + 1}
	}
	return Grid{integerArg(args, k.blocks)}
}

// integerArg returns the argument with a key, or 0 if it is absent or no integer.
func integerArg(args event.Args, key event.StringID) int64 {
	var arg event.Arg
	if args.Find(key, &arg) && (arg.Type == event.IntArg || arg.Type == event.UintArg) {
		return arg.Int
	}
	return 0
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
