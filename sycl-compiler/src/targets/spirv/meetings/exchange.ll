@sycl_own_memory = external global [0 x i8], align 256

declare void @sycl.sub_group_barrier(ptr) convergent nounwind
declare i32 @sycl.rank()
declare i32 @sycl.group_size()
; A variable that says which set of words is next.
declare ptr @sycl.turn()

; Shows `%word` to the sub-group, and gives all of its lanes' words. Nobody overwrites them before the
; next barrier, since the next exchange uses the other set.
define internal ptr @exchange(i32 %word) alwaysinline {
  %turn = call ptr @sycl.turn()
  %set = load i32, ptr %turn, align 4
  %other = xor i32 %set, WORDS_IN_A_SET
  store i32 %other, ptr %turn, align 4
  %sets = getelementptr i8, ptr @sycl_own_memory, i32 WORDS_AT
  %words = getelementptr i32, ptr %sets, i32 %set
  %rank = call i32 @sycl.rank()
  %place = zext i32 %rank to i64
  %own = getelementptr i32, ptr %words, i64 %place
  store i32 %word, ptr %own, align 4
  call void @sycl.sub_group_barrier(ptr null)
  %first = and i32 %rank, -LANES
  %lanes = getelementptr i32, ptr %words, i32 %first
  ret ptr %lanes
}

define internal i32 @through_memory(i32 %word, i32 %source) alwaysinline {
  %lanes = call ptr @exchange(i32 %word)
  %lane = urem i32 %source, LANES
  %at = getelementptr i32, ptr %lanes, i32 %lane
  %theirs = load i32, ptr %at, align 4
  ret i32 %theirs
}
