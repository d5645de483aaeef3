; A flag is raised for a round by writing that round's number, so none is ever cleared. Each has a word
; for odd rounds and one for even ones, since a work-item may be a round ahead of another.
;
; Flag 0 says that some work-item has not ended, and flag 1 that some is short of the group's barrier.
; Nobody reads flag 2. Each sub-group's says that one of its lanes has only yielded.
;
; A work-item awaits its turn (0), its sub-group (1), its group (2), or the end (3).
@sycl_own_memory = external global [0 x i8], align 256

declare void @sycl.barrier(ptr) convergent nounwind
declare i32 @sycl.rank()

define internal ptr @word(i32 %flag, i32 %round) alwaysinline {
  %pair = getelementptr [2 x i32], ptr @sycl_own_memory, i32 %flag
  %parity = and i32 %round, 1
  %word = getelementptr i32, ptr %pair, i32 %parity
  ret ptr %word
}

; It has no branch, so that a driver keeps the loop's one back edge.
define internal void @raise_if(i1 %holds, i32 %flag, i32 %round) alwaysinline {
  %chosen = select i1 %holds, i32 %flag, i32 2
  %word = call ptr @word(i32 %chosen, i32 %round)
  store i32 %round, ptr %word, align 4
  ret void
}

define internal i1 @is_raised(i32 %flag, i32 %round) alwaysinline {
  %word = call ptr @word(i32 %flag, i32 %round)
  %mark = load i32, ptr %word, align 4
  %is_raised = icmp eq i32 %mark, %round
  ret i1 %is_raised
}

; Only a kernel that `%yields` has memory for them.
define internal i32 @sub_group_flag(i1 %yields) alwaysinline {
  %rank = call i32 @sycl.rank()
  %sub_group = udiv i32 %rank, LANES
  %first = udiv i32 FLAGS_AT, 8
  %own = add i32 %first, %sub_group
  %flag = select i1 %yields, i32 %own, i32 2
  ret i32 %flag
}

; Raises the flags for round 0, and lowers them for round 1.
define void @sycl.before_rounds(i32 %round, i32 %awaited, i1 %yields) {
  store i128 0, ptr @sycl_own_memory, align 4
  %flag = call i32 @sub_group_flag(i1 %yields)
  %own = call ptr @word(i32 %flag, i32 0)
  store i64 0, ptr %own, align 4
  ret void
}

; Whether there is anything left to do.
define i1 @sycl.begin_round(i32 %round, i32 %awaited, i1 %yields) {
  call void @sycl.barrier(ptr null)
  %any_living = call i1 @is_raised(i32 0, i32 %round)
  ret i1 %any_living
}

define i1 @sycl.is_free(i32 %round, i32 %awaited, i1 %yields) {
  %flag = call i32 @sub_group_flag(i1 %yields)
  %is_marked = call i1 @is_raised(i32 %flag, i32 %round)
  %any_yielding = and i1 %is_marked, %yields
  %any_short = call i1 @is_raised(i32 1, i32 %round)
  %after_lanes = select i1 %any_yielding, i32 1, i32 2
  %first_held = select i1 %any_short, i32 %after_lanes, i32 3
  %is_free = icmp ult i32 %awaited, %first_held
  ret i1 %is_free
}

define void @sycl.end_round(i32 %next, i32 %awaited, i1 %yields) {
  %is_living = icmp ult i32 %awaited, 3
  call void @raise_if(i1 %is_living, i32 0, i32 %next)
  %is_short = icmp ult i32 %awaited, 2
  call void @raise_if(i1 %is_short, i32 1, i32 %next)
  %has_yielded = icmp eq i32 %awaited, 0
  %flag = call i32 @sub_group_flag(i1 %yields)
  call void @raise_if(i1 %has_yielded, i32 %flag, i32 %next)
  ret void
}
