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
  %own = getelementptr i32, ptr %words, i32 %rank
  store i32 %word, ptr %own, align 4
  call void @sycl.sub_group_barrier(ptr null)
  %first = and i32 %rank, -LANES
  %lanes = getelementptr i32, ptr %words, i32 %first
  ret ptr %lanes
}

define i32 @sycl.shuffle(i32 %word, i32 %source, ptr %site) {
  %lanes = call ptr @exchange(i32 %word)
  %lane = urem i32 %source, LANES
  %at = getelementptr i32, ptr %lanes, i32 %lane
  %theirs = load i32, ptr %at, align 4
  ret i32 %theirs
}

; A bit for each lane that gives `%wanted` as its `%word`.
define internal i64 @giving(i32 %word, i32 %wanted) alwaysinline {
start:
  %lanes = call ptr @exchange(i32 %word)
  %rank = call i32 @sycl.rank()
  %size = call i32 @sycl.group_size()
  %first = and i32 %rank, -LANES
  %present = sub i32 %size, %first
  br label %look
look:
  %lane = phi i32 [0, %start], [%next, %look]
  %earlier = phi i64 [0, %start], [%bits, %look]
  %at = getelementptr i32, ptr %lanes, i32 %lane
  %theirs = load i32, ptr %at, align 4
  %is_wanted = icmp eq i32 %theirs, %wanted
  %exists = icmp ult i32 %lane, %present
  %counts = select i1 %exists, i1 %is_wanted, i1 false
  %one = zext i1 %counts to i64
  %place = zext i32 %lane to i64
  %bit = shl i64 %one, %place
  %bits = or i64 %earlier, %bit
  %next = add i32 %lane, 1
  %more = icmp ult i32 %next, LANES
  br i1 %more, label %look, label %done
done:
  ret i64 %bits
}

define i64 @sycl.ballot(i32 %vote, ptr %site) {
  %lanes = call i64 @giving(i32 %vote, i32 1)
  ret i64 %lanes
}

define i64 @sycl.same_byte(i32 %word, ptr %site) {
  %byte = and i32 %word, 255
  %lanes = call i64 @giving(i32 %byte, i32 %byte)
  ret i64 %lanes
}
