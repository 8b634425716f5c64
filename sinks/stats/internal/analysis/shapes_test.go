package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSizesInName(t *testing.T) {
	for name, want := range map[string]string{
		"aten::mm, seq = 3, op_id = 5":                                         "",
		"aten::mm, seq = 3, sizes = [[2, 3], [3,4]]":                           "[[2, 3], [3, 4]]",
		"aten::add, op_id = 5, sizes = [[2], [], []], input_op_ids = [(1, 0)]": "[[2], [], []]",
		"aten::cat, sizes = [[[1, 2], [1, 2]], []], input_op_ids = [(0,-1)]":   "[[[1, 2], [1, 2]], []]",
		"aten::mm, sizes = [[2, 3], [3":                                        "",
		"aten::mm, sizes = none, input_op_ids = [(1, 0)]":                      "",
	} {
		assert.Equal(t, want, sizesInName(name), name)
	}
}

func TestFormatTypes(t *testing.T) {
	assert.Equal(t, "long int, Scalar", formatTypes([]byte(`["long int","Scalar"]`)))
	assert.Equal(t, "[1]", formatTypes([]byte(`[1]`)))
	assert.Empty(t, formatTypes(nil))
}

func TestProductFlops(t *testing.T) {
	for key, want := range map[labelKey]int{
		{name: "aten::mm", shape: "[[2, 3], [3, 5]]"}:                                            2 * 2 * 3 * 5,
		{name: "aten::mm", shape: "[[2, 3], [3, 5], [2, 5]]"}:                                    2 * 2 * 3 * 5,
		{name: "aten::addmm", shape: "[[5], [2, 3], [3, 5], [], []]"}:                            2*2*3*5 + 2*5,
		{name: "aten::bmm", shape: "[[7, 2, 3], [7, 3, 5]]"}:                                     7 * 2 * 2 * 3 * 5,
		{name: "aten::baddbmm", shape: "[[7, 2, 5], [7, 2, 3], [7, 3, 5], [], []]"}:              7 * (2*2*3*5 + 2*5),
		{name: "aten::_scaled_mm", shape: "[[2, 3], [3, 5], [2, 1], [1, 5], [], []]"}:            2 * 2 * 3 * 5,
		{name: "aten::_scaled_mm", shape: "[[2, 3], [3, 5], [], [], [5], []]"}:                   2*2*3*5 + 2*5,
		{name: "aten::_scaled_mm", shape: "[[2, 3], [3, 5]]", dataType: "c10::Float4_e2m1fn_x2"}: 2 * 2 * 6 * 5,

		{name: "aten::mm"}:                                                             0,
		{name: "aten::mm", shape: "[[], []]"}:                                          0,
		{name: "aten::mm", shape: "[[2, 3]]"}:                                          0,
		{name: "aten::mm", shape: "[[2, 3], [4, 5]]"}:                                  0,
		{name: "aten::mm", shape: "[[-2, 3], [3, -5]]"}:                                0,
		{name: "aten::mm", shape: "[[7, 2, 3], [7, 3, 5]]"}:                            0,
		{name: "aten::bmm", shape: "[[7, 2, 3], [8, 3, 5]]"}:                           0,
		{name: "aten::addmm", shape: "[[2, 3], [3, 5]]"}:                               0,
		{name: "aten::mul", shape: "[[3, 3], [3, 3]]"}:                                 0,
		{name: "aten::mm", shape: "[[2, 3], [3, 5]]", dataType: "c10::complex<float>"}: 0,
	} {
		assert.Equal(t, want, int(productFlops(key)), "%+v", key)
	}
}
