package symbol

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDemangle(t *testing.T) {
	for name, want := range map[string]string{
		"_Z3addPiS_":                            "add(int*, int*)",
		"_Z1fIiEvT_":                            "void f<int>(int)",
		"_RNvCs1234_3pot4brew":                  "pot::brew",
		"plain":                                 "plain",
		"_Z1f" + strings.Repeat("P", 100) + "i": "f(int" + strings.Repeat("*", 100) + ")",
		"_Z1f" + strings.Repeat("i", 5000):      "f(int" + strings.Repeat(", int", 4999) + ")",
	} {
		assert.Equal(t, want, Demangle(name))
	}
}

func TestNamesBeyondTheLimitsStayMangled(t *testing.T) {
	// Each parameter is a pair of the one before it.
	var doubling strings.Builder
	doubling.WriteString("_Z1f1AIiiE")
	for i := range 60 {
		previous := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		doubling.WriteString("S_I" + previous + previous + "E")
	}
	for what, name := range map[string]string{
		"long":      "_Z1f" + strings.Repeat("i", maxMangledLength),
		"pointers":  "_Z1f" + strings.Repeat("P", 10000) + "i",
		"templates": "_Z1f" + strings.Repeat("1AI", 3000) + "i" + strings.Repeat("E", 3000),
		"doubling":  doubling.String(),
	} {
		assert.Len(t, Demangle(name), len(name), what)
	}
}
