#pragma OPENCL FP_CONTRACT OFF

#define GROUP 256

#ifdef HAS_SUB_GROUPS

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Only Intel's extension can require a size.
#ifdef cl_intel_required_subgroup_size
#define LANES 32
#define SUB_GROUPS (GROUP / LANES)
#define MOST_SUB_GROUPS SUB_GROUPS
__attribute__((intel_reqd_sub_group_size(LANES)))
#else
#define LANES get_sub_group_size()
#define SUB_GROUPS get_num_sub_groups()
#define MOST_SUB_GROUPS GROUP
#endif
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sum(global const float *restrict x, global float *restrict totals) {
  local float partials[MOST_SUB_GROUPS];
  uint number = get_sub_group_id(), lane = get_sub_group_local_id();
  INDEX i = get_global_id(0);
  float partial = sub_group_reduce_add(x[i]);
  if (lane == 0) partials[number] = partial;
  barrier(CLK_LOCAL_MEM_FENCE);
#ifdef POCL_DEVICE_ADDRESS_BITS
  // PoCL 7.1 gets a sub-group's reduction wrong unless the whole work-group reaches it.
  if (get_local_id(0) == 0) {
    float total = 0.0f;
    for (uint k = 0; k < SUB_GROUPS; k++) total += partials[k];
    totals[get_group_id(0)] = total;
  }
#else
  if (number == 0) {
    partial = lane < SUB_GROUPS ? partials[lane] : 0.0f;
    for (uint first = LANES; first < SUB_GROUPS; first += LANES) {
      if (first + lane < SUB_GROUPS) partial += partials[first + lane];
    }
    float total = sub_group_reduce_add(partial);
    if (lane == 0) totals[get_group_id(0)] = total;
  }
#endif
}

#else

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sum(global const float *restrict x, global float *restrict totals) {
  local float tree[GROUP];
  int me = get_local_id(0);
  INDEX i = get_global_id(0);
  float mine = tree[me] = x[i];
#pragma unroll
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < apart) tree[me] = mine += tree[me + apart];
  }
  if (me == 0) totals[get_group_id(0)] = mine;
}

#endif
