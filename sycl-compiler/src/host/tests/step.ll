; The module around each test's IR.
define i32 @step(
  ptr %block, ptr %share, ptr %progress, ptr %local, ptr %scratch, i64 %number, i64 %column, i64 %row,
  i64 %live, i32 %state, ptr %frame, ptr %site
) convergent nounwind {
start:
  %in = load ptr, ptr %block
  %second = getelementptr i8, ptr %block, i64 8
  %out = load ptr, ptr %second
  BODY
  ret i32 0
panic:
  call void @panic()
  unreachable
}

define internal i32 @triple(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

define internal i32 @watch(ptr %flag) {
  %seen = load atomic i32, ptr %flag monotonic, align 4
  ret i32 %seen
}

declare void @panic()
declare i64 @sycl.rare.long(i64)
declare void @sycl.spin_wait()
declare void @sycl.barrier(ptr) convergent
declare i64 @sycl.ballot(i32, ptr) convergent
declare i32 @sycl.shuffle(i32, i32, ptr) convergent
declare i64 @sycl.same_byte(i32, ptr) convergent
