declare void @sycl.barrier(ptr) convergent nounwind

define void @sycl.uniform_barrier(ptr %site) {
  call void @sycl.barrier(ptr %site)
  ret void
}

declare void @sycl.leave_if_failed()
declare void @sycl.yield() convergent nounwind

define void @sycl.spin_wait() {
  call void @sycl.yield()
  call void @sycl.leave_if_failed()
  ret void
}
