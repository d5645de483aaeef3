; Unlike `trap`, it leaves the context usable.
define void @sycl.exit() noreturn {
  call void @llvm.nvvm.exit()
  unreachable
}

define i32 @sycl.sub_group_size() {
  ret i32 32
}

define void @sycl.group_fence() {
  fence syncscope("block") seq_cst
  ret void
}

; For `fast_math`. The forms that flush subnormals are one instruction each, but would make the
; logarithm of a subnormal infinite.
declare float @llvm.nvvm.ex2.approx.ftz.f32(float)

define float @sycl.approximate.exp2.float(float %x) {
  %result = call float @llvm.nvvm.ex2.approx.ftz.f32(float %x)
  ret float %result
}

declare float @llvm.nvvm.lg2.approx.f(float)

define float @sycl.approximate.log2.float(float %x) {
  %result = call float @llvm.nvvm.lg2.approx.f(float %x)
  ret float %result
}

declare float @llvm.nvvm.sin.approx.ftz.f(float)

define float @sycl.approximate.sin.float(float %x) {
  %result = call float @llvm.nvvm.sin.approx.ftz.f(float %x)
  ret float %result
}

declare float @llvm.nvvm.cos.approx.ftz.f(float)

define float @sycl.approximate.cos.float(float %x) {
  %result = call float @llvm.nvvm.cos.approx.ftz.f(float %x)
  ret float %result
}
