; One thread runs a whole group.
define void @sycl.group_fence() {
  fence syncscope("singlethread") seq_cst
  ret void
}

; A panic's report asks for these. The runtime learns the work-item from the image's progress instead.
define i32 @sycl.local_id(i32 %axis) {
  ret i32 0
}

define i32 @sycl.group_id(i32 %axis) {
  ret i32 0
}

define i32 @sycl.grid(i32 %launched) {
  ret i32 0
}
