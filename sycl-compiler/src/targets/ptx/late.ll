; The unaligned form, which stays defined when a warp has diverged.
define void @sycl.barrier(ptr %group, ptr %site) {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

define void @sycl.uniform_barrier(ptr %group, ptr %site) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

declare void @sycl.leave_if_failed()

define void @sycl.spin_wait(ptr %group) {
  call void @sycl.leave_if_failed()
  ret void
}
