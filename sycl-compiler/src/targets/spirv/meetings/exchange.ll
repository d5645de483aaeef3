@sycl_own_memory = external global [0 x i8], align 256

declare void @sycl.sub_group_barrier(ptr) convergent nounwind
declare i32 @sycl.rank()
declare i32 @sycl.group_size()
; A variable that says which set of words is next.
declare ptr @sycl.turn()

; The word of the work-item with this rank, in the set whose turn it is.
define internal ptr @word_of(i32 %rank) alwaysinline {
  %turn = call ptr @sycl.turn()
  %set = load i32, ptr %turn, align 4
  %sets = getelementptr i8, ptr @sycl_own_memory, i32 WORDS_AT
  %words = getelementptr i32, ptr %sets, i32 %set
  %place = zext i32 %rank to i64
  %word = getelementptr i32, ptr %words, i64 %place
  ret ptr %word
}

; Shows `%word` to the sub-group, and gives all of its lanes' words. Nobody overwrites them before the
; next barrier, since the next exchange uses the other set. Nothing is kept across the barrier, as that
; would cost every round a phi.
define internal ptr @exchange(i32 %word) alwaysinline {
  %turn = call ptr @sycl.turn()
  %last = load i32, ptr %turn, align 4
  %set = xor i32 %last, WORDS_IN_A_SET
  store i32 %set, ptr %turn, align 4
  %rank = call i32 @sycl.rank()
  %own = call ptr @word_of(i32 %rank)
  store i32 %word, ptr %own, align 4
  call void @sycl.sub_group_barrier(ptr null)
  %same = call i32 @sycl.rank()
  %first = and i32 %same, -LANES
  %lanes = call ptr @word_of(i32 %first)
  ret ptr %lanes
}

define internal i32 @through_memory(i32 %word, i32 %source) alwaysinline {
  %lanes = call ptr @exchange(i32 %word)
  %lane = urem i32 %source, LANES
  %at = getelementptr i32, ptr %lanes, i32 %lane
  %theirs = load i32, ptr %at, align 4
  ret i32 %theirs
}
