define void @sycl.group_fence() {
  fence syncscope("workgroup") seq_cst
  ret void
}

; For `fast_math`.
define float @sycl.approximate.exp2.float(float %x) {
  %result = call float @llvm.amdgcn.exp2.f32(float %x)
  ret float %result
}

; The instruction takes a subnormal for zero, so that is scaled by 2^32 first.
define float @sycl.approximate.log2.float(float %x) {
  %is_small = fcmp olt float %x, 0x3810000000000000
  %scale = select i1 %is_small, float 0x41F0000000000000, float 1.0
  %excess = select i1 %is_small, float 32.0, float 0.0
  %scaled = fmul float %x, %scale
  %logarithm = call float @llvm.amdgcn.log.f32(float %scaled)
  %result = fsub float %logarithm, %excess
  ret float %result
}

; The instructions count in whole turns, and on gfx9 take only small ones.
define internal float @turns(float %radians) alwaysinline {
  %turns = fmul float %radians, 0x3FC45F3060000000
  %whole = call float @llvm.roundeven.f32(float %turns)
  %part = fsub float %turns, %whole
  ret float %part
}

define float @sycl.approximate.sin.float(float %x) {
  %turns = call float @turns(float %x)
  %result = call float @llvm.amdgcn.sin.f32(float %turns)
  ret float %result
}

define float @sycl.approximate.cos.float(float %x) {
  %turns = call float @turns(float %x)
  %result = call float @llvm.amdgcn.cos.f32(float %turns)
  ret float %result
}
