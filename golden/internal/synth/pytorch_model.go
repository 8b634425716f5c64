package synth

import "fmt"

// A torchOp is an operator of the invented model, with the operators and GPU work within it.
type torchOp struct {
	name     string
	inputs   []torchInput
	children []*torchOp
	kernel   *kernelType
	stream   int64  // the kernel's, if it is not computeStream
	copy     string // the name of a copy
}

// A torchInput is an operator's argument: a tensor, which has dims, or a value.
type torchInput struct {
	dataType string
	dims     []int64
	value    string
}

// A torchModule is one part of a layer.
type torchModule struct {
	frames            []string // the Python stack above forward
	forward, backward *torchOp
}

const (
	// anyTokens is the dimension that differs from batch to batch.
	anyTokens = -1
	// modelWidth is the size of a token's vector.
	modelWidth = 768
)

func tensor(dims ...int64) torchInput { return torchInput{dataType: "float", dims: dims} }

func scalar(value string) torchInput { return torchInput{dataType: "Scalar", value: value} }

func operator(name string, inputs ...torchInput) *torchOp {
	return &torchOp{name: name, inputs: inputs}
}

func (op *torchOp) around(children ...*torchOp) *torchOp {
	op.children = children
	return op
}

func (op *torchOp) launching(name string, duration int64) *torchOp {
	op.kernel = &kernelType{name: name, duration: duration, block: 128}
	return op
}

func (op *torchOp) onStream(stream int64) *torchOp {
	op.stream = stream
	return op
}

func (op *torchOp) copying(name string) *torchOp {
	op.copy = name
	return op
}

func transpose(x torchInput) *torchOp {
	strided := operator("aten::as_strided", x, torchInput{dataType: "ScalarList", value: "[1, 768]"})
	return operator("aten::t", x).around(operator("aten::transpose", x, scalar("0"), scalar("1")).around(strided))
}

func linear(in, out int64) torchModule {
	x, weight, y := tensor(anyTokens, in), tensor(out, in), tensor(anyTokens, out)
	gemm := func(layout string) string { return fmt.Sprintf("synthetic_gemm_f32_%dx128_%s", out/12, layout) }
	return torchModule{
		frames: []string{"torch/nn/modules/module.py(1534): _call_impl", "torch/nn/modules/linear.py(115): forward", "<built-in function linear>"},
		forward: operator("aten::linear", x, weight, tensor(out)).around(
			transpose(weight),
			operator("aten::addmm", tensor(out), x, tensor(in, out), scalar("1"), scalar("1")).launching(gemm("tn"), 46_000),
		),
		backward: operator("AddmmBackward0", y).around(
			operator("aten::mm", y, weight).launching(gemm("nn"), 44_000),
			transpose(y),
			operator("aten::mm", tensor(out, anyTokens), x).launching(gemm("nt"), 51_000),
		),
	}
}

// pointwise returns a module that launches one kernel each way.
func pointwise(name, title string, width int64) torchModule {
	const kernel = "void ops::vectorized_elementwise_kernel<4, ops::%[1]sFunctor<float>, std::array<char*, 2ul> >(int, ops::%[1]sFunctor<float>, std::array<char*, 2ul>)"
	x := tensor(anyTokens, width)
	return torchModule{
		frames:  []string{"torch/nn/modules/module.py(1534): _call_impl", "<built-in function " + name + ">"},
		forward: operator("aten::"+name, x).around(operator("aten::empty_like", x)).launching(fmt.Sprintf(kernel, title), 9000),
		backward: operator(title+"Backward0", x).around(
			operator("aten::view", x),
			operator("aten::"+name+"_backward", x, x).launching(fmt.Sprintf(kernel, title+"Backward"), 12_000),
		),
	}
}

var (
	torchLayer = []torchModule{
		pointwise("layer_norm", "LayerNorm", modelWidth),
		linear(modelWidth, 3*modelWidth),
		pointwise("softmax", "Softmax", 3*modelWidth),
		linear(modelWidth, 4*modelWidth),
		pointwise("gelu", "Gelu", 4*modelWidth),
		linear(4*modelWidth, modelWidth),
	}

	tokenIDs  = torchInput{dataType: "long int", dims: []int64{anyTokens}}
	copyBatch = operator("aten::to", tokenIDs, scalar("4"), scalar("False")).around(
		operator("aten::copy_", tokenIDs, tokenIDs, scalar("True")).copying("Memcpy HtoD (Pinned -> Device)"),
	)
	reduceGradients = operator("c10d::allreduce_", tensor(11*modelWidth*modelWidth)).around(
		operator("aten::copy_", tensor(modelWidth), tensor(modelWidth), scalar("False")).copying("Memcpy DtoD (Device -> Device)"),
	).launching("ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)", 95_000).onStream(reduceStream)
	updateWeights = operator("aten::_fused_adamw_", torchInput{dataType: "TensorList"}, scalar("0.001")).
			launching("void ops::multi_tensor_apply_kernel<ops::FusedAdam<float, 4> >(ops::TensorLists<4>, float)", 90_000)
	readLoss = operator("aten::item", tensor()).around(
		operator("aten::_local_scalar_dense", tensor()).copying("Memcpy DtoH (Device -> Pageable)"),
	)
)
