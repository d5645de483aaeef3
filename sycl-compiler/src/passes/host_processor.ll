; With a NaN, or two zeros, these give the second operand.
define <4 x float> @sycl.x86.sse.min.ps(<4 x float> %a, <4 x float> %b) {
  %first = fcmp olt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define <4 x float> @sycl.x86.sse.max.ps(<4 x float> %a, <4 x float> %b) {
  %first = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

; The predicates are equal, less, less or equal and unordered; 4 negates them.
define <4 x float> @sycl.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 %predicate) {
  %equal = fcmp oeq <4 x float> %a, %b
  %less = fcmp olt <4 x float> %a, %b
  %at_most = fcmp ole <4 x float> %a, %b
  %unordered = fcmp uno <4 x float> %a, %b
  %bit0 = trunc i8 %predicate to i1
  %half = lshr i8 %predicate, 1
  %bit1 = trunc i8 %half to i1
  %quarter = lshr i8 %predicate, 2
  %bit2 = trunc i8 %quarter to i1
  %low = select i1 %bit0, <4 x i1> %less, <4 x i1> %equal
  %high = select i1 %bit0, <4 x i1> %unordered, <4 x i1> %at_most
  %plain = select i1 %bit1, <4 x i1> %high, <4 x i1> %low
  %negated = xor <4 x i1> %plain, splat (i1 true)
  %holds = select i1 %bit2, <4 x i1> %negated, <4 x i1> %plain
  %mask = sext <4 x i1> %holds to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

; What does not fit becomes the least integer.
define <4 x i32> @sycl.x86.sse2.cvttps2dq(<4 x float> %a) {
  %magnitude = call <4 x float> @llvm.fabs.v4f32(<4 x float> %a)
  %fits = fcmp olt <4 x float> %magnitude, splat (float 2147483648.0)
  %truncated = fptosi <4 x float> %a to <4 x i32>
  %result = select <4 x i1> %fits, <4 x i32> %truncated, <4 x i32> splat (i32 -2147483648)
  ret <4 x i32> %result
}

define <4 x i32> @sycl.x86.sse2.cvtps2dq(<4 x float> %a) {
  %rounded = call <4 x float> @llvm.roundeven.v4f32(<4 x float> %a)
  %result = call <4 x i32> @sycl.x86.sse2.cvttps2dq(<4 x float> %rounded)
  ret <4 x i32> %result
}

; `libm` writes these two as assembly.
define float @sycl.x86.sqrtss(float %a) {
  %result = call float @llvm.sqrt.f32(float %a)
  ret float %result
}

define double @sycl.x86.sqrtsd(double %a) {
  %result = call double @llvm.sqrt.f64(double %a)
  ret double %result
}
