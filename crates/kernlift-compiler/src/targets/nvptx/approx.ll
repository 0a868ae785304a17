; `--math approx`: the float functions that the special-function unit computes, as CUDA's `__expf` and its kin do.
; The forms without `.ftz` are used, so subnormals are kept.

define float @approx.exp2f(float %x) alwaysinline nounwind {
  %y = call float @llvm.nvvm.ex2.approx.f32(float %x)
  ret float %y
}

define float @approx.expf(float %x) alwaysinline nounwind {
  %scaled = fmul float %x, 0x3FF7154760000000 ; log2(e)
  %y = call float @llvm.nvvm.ex2.approx.f32(float %scaled)
  ret float %y
}

define float @approx.exp10f(float %x) alwaysinline nounwind {
  %scaled = fmul float %x, 0x400A934F00000000 ; log2(10)
  %y = call float @llvm.nvvm.ex2.approx.f32(float %scaled)
  ret float %y
}

define float @approx.log2f(float %x) alwaysinline nounwind {
  %y = call float @llvm.nvvm.lg2.approx.f(float %x)
  ret float %y
}

define float @approx.logf(float %x) alwaysinline nounwind {
  %log2 = call float @llvm.nvvm.lg2.approx.f(float %x)
  %y = fmul float %log2, 0x3FE62E4300000000 ; ln(2)
  ret float %y
}

define float @approx.log10f(float %x) alwaysinline nounwind {
  %log2 = call float @llvm.nvvm.lg2.approx.f(float %x)
  %y = fmul float %log2, 0x3FD3441360000000 ; log10(2)
  ret float %y
}

define float @approx.powf(float %x, float %power) alwaysinline nounwind {
  %log2 = call float @llvm.nvvm.lg2.approx.f(float %x)
  %scaled = fmul float %log2, %power
  %y = call float @llvm.nvvm.ex2.approx.f32(float %scaled)
  ret float %y
}

define float @approx.sinf(float %x) alwaysinline nounwind {
  %y = call float @llvm.nvvm.sin.approx.f(float %x)
  ret float %y
}

define float @approx.cosf(float %x) alwaysinline nounwind {
  %y = call float @llvm.nvvm.cos.approx.f(float %x)
  ret float %y
}

define float @approx.tanf(float %x) alwaysinline nounwind {
  %sin = call float @llvm.nvvm.sin.approx.f(float %x)
  %cos = call float @llvm.nvvm.cos.approx.f(float %x)
  %y = call float @llvm.nvvm.div.approx.f(float %sin, float %cos)
  ret float %y
}

define void @approx.sincosf(float %x, ptr %sin_out, ptr %cos_out) alwaysinline nounwind {
  %sin = call float @llvm.nvvm.sin.approx.f(float %x)
  %cos = call float @llvm.nvvm.cos.approx.f(float %x)
  store float %sin, ptr %sin_out
  store float %cos, ptr %cos_out
  ret void
}

define float @approx.tanhf(float %x) alwaysinline nounwind {
  %y = call float asm "tanh.approx.f32 $0, $1;", "=f,f"(float %x) memory(none) nounwind willreturn
  ret float %y
}
