package analysis

import (
	"encoding/json"
	"slices"
	"strings"
)

// listSeparator is between the items of a shape, and between the types of the inputs.
const listSeparator = ", "

// formatShapes spaces a list of shapes as PyTorch prints it, however the trace did.
func formatShapes(list string) string {
	compact := strings.Join(strings.Fields(list), "")
	return strings.ReplaceAll(compact, ",", listSeparator)
}

// formatTypes returns the items of a JSON list of types. Any other value stays as it is.
func formatTypes(list []byte) string {
	var types []string
	if err := json.Unmarshal(list, &types); err != nil {
		return string(list)
	}
	return strings.Join(types, listSeparator)
}

// sizesInName returns the shapes that emit_nvtx puts in a range's name, or "".
func sizesInName(name string) string {
	_, list, _ := strings.Cut(name, ", sizes = ")
	depth := 0
	for i := range len(list) {
		switch list[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth <= 0 && list[i] == ']' {
			return formatShapes(list[:i+1])
		}
		if depth <= 0 {
			break
		}
	}
	return ""
}

// A matrixProduct says where the factors are among an operator's inputs.
type matrixProduct struct {
	// left is the place of the left factor. The right one follows it.
	left int
	// dimensions is 2 for matrices, and 3 for batches of them.
	dimensions int
	// alwaysAdds says that a term is added to the product. Otherwise optionalBias is the
	// place of the input that may hold one, or 0.
	alwaysAdds   bool
	optionalBias int
}

var matrixProducts = map[string]matrixProduct{
	"aten::mm":         {dimensions: 2},
	"aten::addmm":      {left: 1, dimensions: 2, alwaysAdds: true},
	"aten::bmm":        {dimensions: 3},
	"aten::baddbmm":    {left: 1, dimensions: 3, alwaysAdds: true},
	"aten::_scaled_mm": {dimensions: 2, optionalBias: 4},
}

// productFlops returns the floating-point operations of a matrix product: 2·B·M·N·K, and
// B·M·N more if it adds a term. It returns 0 for other operators, for shapes that are
// unknown or do not fit each other, and for complex numbers.
func productFlops(key labelKey) float64 {
	product, isProduct := matrixProducts[key.name]
	if !isProduct || strings.Contains(strings.ToLower(key.dataType), "complex") {
		return 0
	}
	var inputs [][]uint64
	if err := json.Unmarshal([]byte(key.shape), &inputs); err != nil || len(inputs) < product.left+2 {
		return 0
	}
	left, right := inputs[product.left], inputs[product.left+1]
	if len(left) != product.dimensions || len(right) != product.dimensions {
		return 0
	}
	rowAxis, columnAxis := product.dimensions-2, product.dimensions-1
	if left[columnAxis] != right[rowAxis] || !slices.Equal(left[:rowAxis], right[:rowAxis]) {
		return 0
	}

	results := float64(left[rowAxis]) * float64(right[columnAxis])
	for _, batches := range left[:rowAxis] {
		results *= float64(batches)
	}
	flopsPerResult := 2 * float64(left[columnAxis])
	if strings.Contains(key.dataType, "Float4_e2m1fn_x2") {
		flopsPerResult *= 2 // an element of this type packs two numbers
	}
	hasBias := product.optionalBias > 0 && product.optionalBias < len(inputs) && len(inputs[product.optionalBias]) > 0
	if product.alwaysAdds || hasBias {
		flopsPerResult++
	}
	return results * flopsPerResult
}
