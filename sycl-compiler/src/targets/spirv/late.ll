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

declare void @sycl.announce_failure()
declare i1 @sycl.any_lane(i1) convergent nounwind

; A whole sub-group takes the branch, so no work-item is held up.
define void @sycl.announce_if_equal(i1 %condition, i1 %failing) {
  %fails = icmp eq i1 %condition, %failing
  %any = call i1 @sycl.any_lane(i1 %fails)
  br i1 %any, label %announce, label %done
announce:
  call void @sycl.announce_failure()
  br label %done
done:
  ret void
}
