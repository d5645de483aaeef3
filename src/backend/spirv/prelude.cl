#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define ALIAS(type) typedef type __attribute__((may_alias)) any_##type;
ALIAS(uchar) ALIAS(ushort) ALIAS(uint) ALIAS(ulong) ALIAS(float)

// Version 1.2 has a fence only for a work-group.
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_seq_cst)
#define device_fence() \
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#elif defined(cl_nv_pragma_unroll)
#define device_fence() asm volatile("membar.gl;" ::: "memory")
#else
#define device_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

