define FLOAT @sycl.fma.FLOAT(FLOAT %a, FLOAT %b, FLOAT %c) {
  %result = call FLOAT @llvm.fma.SUFFIX(FLOAT %a, FLOAT %b, FLOAT %c)
  ret FLOAT %result
}

define FLOAT @sycl.sqrt.FLOAT(FLOAT %x) {
  %result = call FLOAT @llvm.sqrt.SUFFIX(FLOAT %x)
  ret FLOAT %result
}

define FLOAT @sycl.trunc.FLOAT(FLOAT %x) {
  %result = call FLOAT @llvm.trunc.SUFFIX(FLOAT %x)
  ret FLOAT %result
}

declare FLOAT @sycl.math.sin.FLOAT(FLOAT)
declare FLOAT @sycl.math.cos.FLOAT(FLOAT)

define { FLOAT, FLOAT } @sycl.math.sincos.FLOAT(FLOAT %x) {
  %sin = call FLOAT @sycl.math.sin.FLOAT(FLOAT %x)
  %cos = call FLOAT @sycl.math.cos.FLOAT(FLOAT %x)
  %first = insertvalue { FLOAT, FLOAT } poison, FLOAT %sin, 0
  %both = insertvalue { FLOAT, FLOAT } %first, FLOAT %cos, 1
  ret { FLOAT, FLOAT } %both
}
