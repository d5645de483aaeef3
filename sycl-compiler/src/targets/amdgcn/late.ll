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

; Narrows `%lanes` to those that agree with this one in `%bit`.
define internal i64 @agreeing(i64 %lanes, i32 %word, i32 %bit) alwaysinline {
  %mine = and i32 %word, %bit
  %is_clear = icmp eq i32 %mine, 0
  %clear = call i64 @llvm.amdgcn.ballot.i64(i1 %is_clear)
  %set = xor i64 %clear, -1
  %alike = select i1 %is_clear, i64 %clear, i64 %set
  %both = and i64 %lanes, %alike
  ret i64 %both
}

define i64 @sycl.same_byte(i32 %word, ptr %site) {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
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
