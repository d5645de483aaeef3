; The instruction orders no memory, and counts whole wavefronts. One that has ended is not waited for.
define void @sycl.barrier(ptr %site) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define void @sycl.uniform_barrier(ptr %site) {
  call void @sycl.barrier(ptr %site)
  ret void
}

define void @sycl.sub_group_barrier(ptr %site) {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

; The instruction counts lanes in bytes.
define i32 @sycl.shuffle(i32 %word, i32 %source, ptr %site) {
  %address = shl i32 %source, 2
  %theirs = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %word)
  ret i32 %theirs
}

define i64 @sycl.ballot(i32 %vote, ptr %site) {
  %holds = icmp ne i32 %vote, 0
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %holds)
  ret i64 %lanes
}

declare void @sycl.leave_if_failed()

; Sleeping lets the wavefront that is waited for have the processor.
define void @sycl.spin_wait() {
  call void @llvm.amdgcn.s.sleep(i32 1)
  call void @sycl.leave_if_failed()
  ret void
}

declare void @sycl.announce_failure()

; The whole wavefront takes the branch, so no work-item is held up. The wide ballot suits both sizes.
define void @sycl.announce_if_equal(i1 %condition, i1 %failing) {
  %fails = icmp eq i1 %condition, %failing
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %fails)
  %any = icmp ne i64 %lanes, 0
  br i1 %any, label %announce, label %done
announce:
  call void @sycl.announce_failure()
  br label %done
done:
  ret void
}

define i1 @sycl.is_private(ptr %address) {
  %answer = call i1 @llvm.amdgcn.is.private(ptr %address)
  ret i1 %answer
}
