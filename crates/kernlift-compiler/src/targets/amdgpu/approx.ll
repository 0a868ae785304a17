; `--math approx`: the float functions that the hardware computes. `afn` lets LLVM pick those instructions.

define float @approx.exp2f(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.exp2.f32(float %x)
  ret float %y
}

define float @approx.expf(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.exp.f32(float %x)
  ret float %y
}

define float @approx.exp10f(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.exp10.f32(float %x)
  ret float %y
}

define float @approx.log2f(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.log2.f32(float %x)
  ret float %y
}

define float @approx.logf(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.log.f32(float %x)
  ret float %y
}

define float @approx.log10f(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.log10.f32(float %x)
  ret float %y
}

define float @approx.sinf(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.sin.f32(float %x)
  ret float %y
}

define float @approx.cosf(float %x) alwaysinline nounwind {
  %y = call afn float @llvm.cos.f32(float %x)
  ret float %y
}

define float @approx.powf(float %x, float %power) alwaysinline nounwind {
  %log2 = call float @approx.log2f(float %x)
  %scaled = fmul float %log2, %power
  %y = call float @approx.exp2f(float %scaled)
  ret float %y
}

define float @approx.tanf(float %x) alwaysinline nounwind {
  %sin = call float @approx.sinf(float %x)
  %cos = call float @approx.cosf(float %x)
  %y = fdiv afn float %sin, %cos
  ret float %y
}

define void @approx.sincosf(float %x, ptr %sin_out, ptr %cos_out) alwaysinline nounwind {
  %sin = call float @approx.sinf(float %x)
  store float %sin, ptr %sin_out
  %cos = call float @approx.cosf(float %x)
  store float %cos, ptr %cos_out
  ret void
}
