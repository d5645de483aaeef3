attributes #0 = { memory(none) nounwind speculatable willreturn }

define void @sycl.group_fence() {
  fence syncscope("block") seq_cst
  ret void
}

; OpenCL states no bounds for its `native_` functions, so these are the full ones.
declare float @sycl.driver.exp2(float) #0
declare float @sycl.driver.log2(float) #0
declare float @sycl.driver.sin(float) #0
declare float @sycl.driver.cos(float) #0

define float @sycl.approximate.exp2.float(float %x) {
  %result = call float @sycl.driver.exp2(float %x)
  ret float %result
}

define float @sycl.approximate.log2.float(float %x) {
  %result = call float @sycl.driver.log2(float %x)
  ret float %result
}

define float @sycl.approximate.sin.float(float %x) {
  %result = call float @sycl.driver.sin(float %x)
  ret float %result
}

define float @sycl.approximate.cos.float(float %x) {
  %result = call float @sycl.driver.cos(float %x)
  ret float %result
}
