@LOCAL_MEMORY = external addrspace(3) global [0 x i8], align 256

define ptr @sycl.local_memory() {
  ret ptr addrspacecast (ptr addrspace(3) @LOCAL_MEMORY to ptr)
}

; Unlike `trap`, it leaves the context usable.
define void @sycl.exit() noreturn {
  call void @llvm.nvvm.exit()
  unreachable
}
