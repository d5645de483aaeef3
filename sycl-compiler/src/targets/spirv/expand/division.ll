; Long division, a bit at a time. The quotient's bits take the place of the dividend's.
define i128 @sycl.wide_quotient(i128 %dividend, i128 %divisor) noinline {
start:
  br label %step
step:
  %count = phi i32 [0, %start], [%next, %step]
  %bits = phi i128 [%dividend, %start], [%quotient, %step]
  %rest = phi i128 [0, %start], [%left, %step]
  %top = lshr i128 %bits, 127
  %doubled = shl i128 %rest, 1
  %part = or i128 %doubled, %top
  %goes = icmp uge i128 %part, %divisor
  %less = sub i128 %part, %divisor
  %left = select i1 %goes, i128 %less, i128 %part
  %moved = shl i128 %bits, 1
  %digit = zext i1 %goes to i128
  %quotient = or i128 %moved, %digit
  %next = add i32 %count, 1
  %more = icmp ult i32 %next, 128
  br i1 %more, label %step, label %done
done:
  ret i128 %quotient
}

define internal i128 @with_sign_of(i128 %value, i128 %model) alwaysinline {
  %sign = ashr i128 %model, 127
  %flipped = xor i128 %value, %sign
  %result = sub i128 %flipped, %sign
  ret i128 %result
}

define i128 @sycl.wide_signed_quotient(i128 %dividend, i128 %divisor) {
  %a = call i128 @with_sign_of(i128 %dividend, i128 %dividend)
  %b = call i128 @with_sign_of(i128 %divisor, i128 %divisor)
  %size = call i128 @sycl.wide_quotient(i128 %a, i128 %b)
  %signs = xor i128 %dividend, %divisor
  %quotient = call i128 @with_sign_of(i128 %size, i128 %signs)
  ret i128 %quotient
}
