; The unaligned form, which stays defined when a warp has diverged.
define void @sycl.barrier(ptr %site) {
  call void @UNALIGNED(i32 0)
  ret void
}

define void @sycl.uniform_barrier(ptr %site) {
  call void @ALIGNED(i32 0)
  ret void
}

; These three wait for the whole warp, less the threads that have exited or never existed.
define void @sycl.sub_group_barrier(ptr %site) {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}

define i32 @sycl.shuffle(i32 %word, i32 %source, ptr %site) {
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %word, i32 %source, i32 31)
  ret i32 %theirs
}

define i64 @sycl.ballot(i32 %vote, ptr %site) {
  %holds = icmp ne i32 %vote, 0
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %holds)
  %wide = zext i32 %lanes to i64
  ret i64 %wide
}

declare void @sycl.leave_if_failed()

define void @sycl.spin_wait() {
  call void @sycl.leave_if_failed()
  ret void
}

define i1 @sycl.is_private(ptr %address) {
  %answer = call i1 @llvm.nvvm.isspacep.local(ptr %address)
  ret i1 %answer
}
