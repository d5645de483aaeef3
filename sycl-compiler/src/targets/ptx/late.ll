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

; Narrows `%lanes` to those that agree with this one in `%is_clear`. It takes three instructions in
; this form, and five in the one that the optimiser would give it.
define internal i32 @voting_alike(i32 %lanes, i1 %is_clear) alwaysinline {
  %clear = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %is_clear)
  %set = xor i32 %clear, -1
  %alike = select i1 %is_clear, i32 %clear, i32 %set
  %both = and i32 %lanes, %alike
  ret i32 %both
}

define internal i32 @agreeing(i32 %lanes, i32 %word, i32 %bit) alwaysinline {
  %mine = and i32 %word, %bit
  %is_clear = icmp eq i32 %mine, 0
  %both = call i32 @voting_alike(i32 %lanes, i1 %is_clear)
  ret i32 %both
}

define i64 @sycl.same_byte(i32 %word, ptr %site) {
  %by1 = call i32 @agreeing(i32 -1, i32 %word, i32 1)
  %by2 = call i32 @agreeing(i32 %by1, i32 %word, i32 2)
  %by3 = call i32 @agreeing(i32 %by2, i32 %word, i32 4)
  %by4 = call i32 @agreeing(i32 %by3, i32 %word, i32 8)
  %by5 = call i32 @agreeing(i32 %by4, i32 %word, i32 16)
  %by6 = call i32 @agreeing(i32 %by5, i32 %word, i32 32)
  ; ptxas would unpack seven bits into all of its predicates at once, and fail if another is live.
  %seventh = shl i32 %word, 25
  %is_clear = icmp sge i32 %seventh, 0
  %by7 = call i32 @voting_alike(i32 %by6, i1 %is_clear)
  %by8 = call i32 @agreeing(i32 %by7, i32 %word, i32 128)
  %wide = zext i32 %by8 to i64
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
