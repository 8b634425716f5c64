package jsontext

import (
	"math"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// AppendArgs appends a list of arguments, which must not be empty, as an object.
// escaped is the result of EscapeAll.
func AppendArgs(b []byte, args event.Args, escaped []string) []byte {
	b = AppendMembers(append(b, '{'), args, escaped)
	b[len(b)-1] = '}'
	return b
}

// AppendMembers appends each argument of a list, and a comma after each.
func AppendMembers(b []byte, args event.Args, escaped []string) []byte {
	var arg event.Arg
	for len(args) > 0 {
		args = args.Next(&arg)
		b = AppendMember(b, &arg, escaped)
	}
	return b
}

// AppendMember appends an argument and a comma.
func AppendMember(b []byte, arg *event.Arg, escaped []string) []byte {
	b = append(append(append(b, '"'), escaped[arg.Key]...), '"', ':')
	switch arg.Type {
	case event.IntArg:
		b = AppendInt(b, arg.Int)
	case event.UintArg:
		if uint64(arg.Int) <= math.MaxInt64 {
			b = AppendInt(b, arg.Int)
		} else { // viewers would misread it as a number
			b = append(AppendUint(append(b, '"'), uint64(arg.Int)), '"')
		}
	case event.HexArg:
		b = append(strconv.AppendUint(append(b, `"0x`...), uint64(arg.Int), 16), '"')
	case event.BoolArg:
		b = strconv.AppendBool(b, arg.Int != 0)
	case event.NameArg:
		b = append(append(append(b, '"'), escaped[arg.Int]...), '"')
	case event.FloatArg:
		b = AppendFloat(b, arg.Float)
	case event.TripleArg:
		b = AppendInt(append(b, '['), arg.Int)
		b = AppendInt(append(b, ','), arg.Y)
		b = append(AppendInt(append(b, ','), arg.Z), ']')
	case event.TextArg:
		b = append(appendEscaped(append(b, '"'), arg.Text), '"')
	case event.JSONArg:
		b = append(b, arg.Text...)
	}
	return append(b, ',')
}
