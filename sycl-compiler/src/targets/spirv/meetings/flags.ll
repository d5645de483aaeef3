; A flag is raised by writing the number of the current round, so none is ever cleared. Each has a word
; for odd rounds and one for even ones: a work-item may be a round ahead of another.
@sycl_own_memory = external global [0 x i8], align 256

; For a kernel that needs only one word.
define ptr @sycl.flag() {
  ret ptr @sycl_own_memory
}

define internal ptr @word(i32 %flag, i32 %round) alwaysinline {
  %pair = getelementptr [2 x i32], ptr @sycl_own_memory, i32 %flag
  %parity = and i32 %round, 1
  %word = getelementptr i32, ptr %pair, i32 %parity
  ret ptr %word
}

; Every work-item lowers a flag before the first barrier.
define void @sycl.lower(i32 %flag) {
  %even = call ptr @word(i32 %flag, i32 0)
  %odd = call ptr @word(i32 %flag, i32 1)
  store i32 1, ptr %even, align 4
  store i32 0, ptr %odd, align 4
  ret void
}

define void @sycl.raise_if(i1 %holds, i32 %flag, i32 %round) {
  br i1 %holds, label %raise, label %done
raise:
  %word = call ptr @word(i32 %flag, i32 %round)
  store i32 %round, ptr %word, align 4
  br label %done
done:
  ret void
}

define i1 @sycl.is_raised(i32 %flag, i32 %round) {
  %word = call ptr @word(i32 %flag, i32 %round)
  %mark = load i32, ptr %word, align 4
  %is_raised = icmp eq i32 %mark, %round
  ret i1 %is_raised
}

define i32 @sycl.sub_group_flag() {
  %rank = call i32 @sycl.rank()
  %sub_group = udiv i32 %rank, LANES
  %first = udiv i32 FLAGS_AT, 8
  %flag = add i32 %first, %sub_group
  ret i32 %flag
}
