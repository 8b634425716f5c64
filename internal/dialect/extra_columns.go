package dialect

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// ExtraColumns are the columns of an occupancy record past the sixth. Timelines show
// them as a list, and only these two methods know how an argument holds it.
type ExtraColumns []int64

// AppendTo appends the columns as an argument, unless there are none.
func (c ExtraColumns) AppendTo(args *event.Args, key event.StringID) {
	if len(c) == 0 {
		return
	}
	text := make([]byte, 0, 64)
	separator := byte('[')
	for _, n := range c {
		text = strconv.AppendInt(append(text, separator), n, 10)
		separator = ','
	}
	args.JSON(key, append(text, ']'))
}

// Read sets the columns to those of an argument, or to none if args lacks it.
func (c *ExtraColumns) Read(args event.Args, key event.StringID) error {
	*c = (*c)[:0]
	var arg event.Arg
	if !args.Find(key, &arg) {
		return nil
	}
	if arg.Type != event.JSONArg || json.Unmarshal(arg.Text, c) != nil {
		return fmt.Errorf("a wave's argument %q or %q is not a list of integers", AtStart, AtEnd)
	}
	return nil
}
