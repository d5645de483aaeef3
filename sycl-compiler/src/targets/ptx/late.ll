; The unaligned form, which stays defined when a warp has diverged.
define void @sycl.barrier(ptr %group, ptr %site) {
  call void @UNALIGNED(i32 0)
  ret void
}

define void @sycl.uniform_barrier(ptr %group, ptr %site) {
  call void @ALIGNED(i32 0)
  ret void
}

declare void @sycl.leave_if_failed()

define void @sycl.spin_wait(ptr %group) {
  call void @sycl.leave_if_failed()
  ret void
}

define i1 @sycl.is_private(ptr %address) {
  %answer = call i1 @llvm.nvvm.isspacep.local(ptr %address)
  ret i1 %answer
}
