package classify

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestOfKernel(t *testing.T) {
	for want, names := range map[event.Class][]string{
		event.Communication: {
			"ncclKernel_AllReduce(ncclDevComm*)",
			"ncclDevKernel_Generic_1",
			"_Z21ncclDevKernel_GenericP11ncclDevComm.kd",
			"void (anonymous namespace)::RCCL_run()",
			"mscclKernel<float>",
			"void deep_ep::intranode::dispatch<8>(int4*)",
			"void trtllm::ep::combine<4>(void*)",
			"nvshmemi_proxy_rma_entrypoint",
			"void vllm::cross_device_reduce_1stage<half, 8>(vllm::RankData*)",
		},
		event.GEMM: {
			"ampere_sgemm_128x64_nn",
			"nvjet_tst_96x64_64x10_1x2_h_bz_TNN",
			"Cijk_Alik_Bljk_BBS_BH_MT64x64x64",
			"gemm<ncclDataType>",
			"triton_tem_fused_addmm_relu_3",
			"void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_nt>(Params)",
			"void cutlass::device_kernel<vllm::enable_sm90_or_later<cutlass::gemm::kernel::GemmUniversal<int> > >(Params)",
			"std::enable_if<!(false), void>::type internal::gemvx::kernel<int>(Params)",
			"void cublasLt::splitKreduce_kernel<32, 16>(float*)",
		},
		event.Convolution: {
			"sm80_xmma_fprop_implicit_gemm_tf32f32",
			"cudnn_ampere_scudnn_128x64_relu_small_nn_v1",
			"igemm_wrw_gtcx3_nhwc_bf16",
			"miopenSp3AsmConv_v30_3_1_gfx9_fp32_f2x3",
			"void cudnn::ops::nchwToNhwcKernel<float>(float*)",
			"_ZN7cutlass6KernelINS_4conv6kernel23ImplicitGemmConvolutionIiEEEEvNT_6ParamsE",
			"_ZN7cutlass6KernelINS_4conv6kernel23ImplicitGemmConvo", // cut short
		},
		event.Attention: {
			"void flash::flash_fwd_kernel<Flash_fwd_kernel_traits<128, cutlass::half_t> >(Params)",
			"void cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<cutlass::gemm::Shape> > >(Params)",
			"cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16",
			"fmha_cutlassF_f16_aligned_64x64_rf_sm80",
			"void ck_tile::kentry<256, 2, ck_tile::FmhaFwdKernel<ck_tile::BlockGemm> >(Kargs)",
			"void flashinfer::BatchDecodeWithPagedKVCacheKernel<1>(Params)",
			"paged_attention_ll4mi_reduce_kernel",
		},
		event.Normalization: {
			"void at::native::(anonymous namespace)::LayerNormForwardCUDAKernel<float>(long)",
			"void cudnn::bn_bw_1C11_kernel_new<float>(float)",
			"MIOpenBatchNormFwdTrainSpatial",
			"_ZN5aiter24add_rmsnorm_quant_kernelIfEEvPT_",
			"void <unnamed>::softmax_warp_forward<float>(float*)",
			"triton_per_fused_add_native_layer_norm_4",
		},
		event.Reduction: {
			"void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, NormOps> >(Op)",
			"triton_red_fused_convolution_backward_sum_2",
			"void fbgemm_gpu::split_embedding_codegen_forward_kernel<float>(float*)",
			"void at::native::max_pool_forward_nchw<float>(int)",
		},
		event.Elementwise: {
			"void at::native::vectorized_elementwise_kernel<4, at::native::batch_norm_calc_invstd()::{lambda(float)#1}>(int)",
			"triton_poi_fused_convolution_relu_0",
			"void vllm::reshape_and_cache_flash_kernel<half>(half*)",
			"void fbgemm_gpu::permute_2D_data_kernel<int>(int)",
		},
		event.Unclassified: {
			"", "_Z", "_Z99999999999999999999999x", ">>)(<<", "\xff",
			"scale(ncclComm*)",
			"syncClock",
			"convert_indices",
			"step<cutlass::gemm::GemmShape<1> >(int)",
			"void mine::kernel<softmax_tag>(int)",
			"void thrust::cuda_cub::core::_kernel_agent<ParallelForAgent<for_each_f<sum_op> > >(int)",
			"void cub::DeviceRadixSortExclusiveSumKernel<int>(int*)",
			"void fbgemm_gpu::bounds_check_kernel<int>(int)",
			"allreduce_fusion_kernel_rms_norm",
		},
	} {
		for _, name := range names {
			assert.Equal(t, want.String(), OfKernel(name).String(), name)
		}
	}
}

// A pattern that wordsOf cannot produce would never match.
func TestPatternsAreWords(t *testing.T) {
	for _, rules := range [][]rule{kernelRules, operatorRules} {
		for _, r := range rules {
			for _, pattern := range append([]string{r.within}, r.patterns...) {
				assert.Equal(t, strings.TrimSpace(pattern), strings.TrimSpace(wordsOf(pattern)))
			}
		}
	}
	assert.Equal(t, " at :: layer norm 2 d cuda kernel ", wordsOf("at::LayerNorm2d__CUDAKernel"))
}

func TestOfOperator(t *testing.T) {
	for name, want := range map[string]event.Class{
		"aten::addmm":                               event.GEMM,
		"aten::_scaled_mm, seq = 3, op_id = 4":      event.GEMM,
		"aten::miopen_convolution":                  event.Convolution,
		"aten::_scaled_dot_product_flash_attention": event.Attention,
		"aten::native_layer_norm_backward":          event.Normalization,
		"aten::sum":                                 event.Reduction,
		"aten::copy_":                               event.Elementwise,
		"triton_poi_fused_convolution_1":            event.Elementwise,
		"aten::upsample_linear1d":                   event.Unclassified,
		"aten::sort":                                event.Unclassified,
		"fbgemm::bounds_check_indices":              event.Unclassified,
		"c10d::allreduce_":                          event.Unclassified,
	} {
		assert.Equal(t, want, OfOperator(name), name)
	}
}

func TestOperatorName(t *testing.T) {
	for _, suffix := range []string{"", ", seq = 1", ", op_id = 2", ", seq = 1, op_id = 2, sizes = [[3]]", ", sizes = [[]], input_op_ids = [(0,1)]"} {
		assert.Equal(t, "aten::mm", OperatorName("aten::mm"+suffix))
	}
	assert.Equal(t, "decode, seq=128", OperatorName("decode, seq=128"))
}

func TestClassifier(t *testing.T) {
	trace := event.NewTrace()
	classifier := New(trace, regexp.MustCompile(`^halo::send`))
	for _, c := range []struct {
		kind         event.Kind
		domain, name string
		stated, want event.Class
	}{
		{kind: event.Other, domain: "cpu_op", name: "aten::mm", want: event.Operator},
		{kind: event.Other, domain: "cpu_op", name: "ProfilerStep#3"},
		{kind: event.Other, domain: "python_function", name: "nn.Module: Linear_0", want: event.Module},
		{kind: event.Other, domain: "python_function", name: "train.py(3): step", want: event.Python},
		{kind: event.Other, domain: "mine", name: "aten::mm"},
		{kind: event.Range, name: "MulBackward0, seq = 7", want: event.Operator},
		{kind: event.Range, name: "aten::empty", want: event.Operator},
		{kind: event.Range, name: "sgemm"},
		{kind: event.Range, name: "mine", stated: event.Module, want: event.Module},
		{kind: event.API, name: "ncclAllReduce", stated: event.GEMM},
		{kind: event.Kernel, name: "sgemm", want: event.GEMM},
		{kind: event.Kernel, name: "sgemm", stated: event.Attention, want: event.Attention},
		{kind: event.Kernel, name: "sgemm", stated: event.Unclassified, want: event.GEMM},
		{kind: event.Kernel, name: "sgemm", stated: event.Python, want: event.GEMM},
		{kind: event.Kernel, name: "mine", stated: 200, want: event.Unclassified},
		{kind: event.Kernel, name: "_ZN4halo4sendEv", stated: event.Elementwise, want: event.Communication},
	} {
		e := event.Event{Kind: c.kind, Domain: trace.Intern(c.domain), Name: trace.Intern(c.name), Class: c.stated}
		assert.Equal(t, c.want, classifier.Of(&e), "%+v", c)
		if c.kind != event.Other {
			arrow := event.ArrowTo(&e, 1)
			assert.Equal(t, c.want, classifier.OfOtherEnd(&arrow), "%+v", c)
		}
	}
}
