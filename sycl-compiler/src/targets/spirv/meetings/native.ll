declare i32 @sycl.driver.shuffle(i32, i32) convergent nounwind
declare i64 @sycl.driver.ballot(i1) convergent nounwind

declare i1 @sycl.shuffles_in_memory() memory(none) nounwind willreturn

define i32 @sycl.shuffle(i32 %word, i32 %source, ptr %site) {
  %is_in_memory = call i1 @sycl.shuffles_in_memory()
  br i1 %is_in_memory, label %memory, label %registers
memory:
  %loaded = call i32 @through_memory(i32 %word, i32 %source)
  ret i32 %loaded
registers:
  ; Beyond the sub-group, a driver may read out of bounds.
  %lane = urem i32 %source, LANES
  %theirs = call i32 @sycl.driver.shuffle(i32 %word, i32 %lane)
  ret i32 %theirs
}

define i64 @sycl.ballot(i32 %vote, ptr %site) {
  %holds = icmp ne i32 %vote, 0
  %lanes = call i64 @sycl.driver.ballot(i1 %holds)
  ret i64 %lanes
}

; Narrows `%lanes` to those that agree with this one in `%bit`.
define internal i64 @agreeing(i64 %lanes, i32 %word, i32 %bit) alwaysinline {
  %mine = and i32 %word, %bit
  %is_clear = icmp eq i32 %mine, 0
  %clear = call i64 @sycl.driver.ballot(i1 %is_clear)
  %set = xor i64 %clear, -1
  %alike = select i1 %is_clear, i64 %clear, i64 %set
  %both = and i64 %lanes, %alike
  ret i64 %both
}

define i64 @sycl.same_byte(i32 %word, ptr %site) {
  %all = call i64 @sycl.driver.ballot(i1 true)
  %by1 = call i64 @agreeing(i64 %all, i32 %word, i32 1)
  %by2 = call i64 @agreeing(i64 %by1, i32 %word, i32 2)
  %by3 = call i64 @agreeing(i64 %by2, i32 %word, i32 4)
  %by4 = call i64 @agreeing(i64 %by3, i32 %word, i32 8)
  %by5 = call i64 @agreeing(i64 %by4, i32 %word, i32 16)
  %by6 = call i64 @agreeing(i64 %by5, i32 %word, i32 32)
  %by7 = call i64 @agreeing(i64 %by6, i32 %word, i32 64)
  %by8 = call i64 @agreeing(i64 %by7, i32 %word, i32 128)
  ret i64 %by8
}

define i1 @sycl.any_lane(i1 %holds) {
  %lanes = call i64 @sycl.driver.ballot(i1 %holds)
  %any = icmp ne i64 %lanes, 0
  ret i1 %any
}

; The word in which a work-item tells its group that it has panicked.
define ptr @sycl.flag() {
  ret ptr @sycl_own_memory
}
