define i32 @sycl.shuffle(i32 %word, i32 %source, ptr %site) {
  %theirs = call i32 @through_memory(i32 %word, i32 %source)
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
