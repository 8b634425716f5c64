package table

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Measurement returns the cell of a finite number, which is empty for nil. An integer keeps all
// its digits. Any other number keeps 15, or three decimals if that is more.
func Measurement(x *big.Float) Value {
	const digits, large = 15, 1e12
	if x == nil {
		return Value{}
	}
	nearest, _ := x.Float64()
	v := Value{real: nearest, filled: true}
	switch {
	case x.Sign() == 0:
		v.text = "0" // never -0
	case x.IsInt():
		v.text = x.Text('f', 0)
	case math.Abs(nearest) >= large:
		v.text = x.Text('f', 3)
	default:
		v.text = x.Text('g', digits)
	}
	return v
}

// readableMeasurement returns a measurement with its thousands set apart. One that is no
// integer is rounded to four digits, or to an integer if that has more.
func readableMeasurement(v Value) string {
	const digits, leastRounded = 4, 1000
	text := v.text
	if strings.ContainsAny(text, ".e") {
		if math.Abs(v.real) < leastRounded {
			return strconv.FormatFloat(v.real, 'g', digits, 64)
		}
		text = strconv.FormatFloat(v.real, 'f', 0, 64)
	}
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
