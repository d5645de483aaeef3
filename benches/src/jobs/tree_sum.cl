#pragma OPENCL FP_CONTRACT OFF

#define GROUP 256

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sum(global const float *restrict x, global float *restrict totals) {
  local float tree[GROUP];
  // Not an `INDEX`: with 64 bits, PoCL takes up to twice as long over the tree.
  int me = get_local_id(0);
  INDEX i = get_global_id(0);
  tree[me] = x[i];
#pragma unroll
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < apart) tree[me] += tree[me + apart];
  }
  if (me == 0) totals[get_group_id(0)] = tree[0];
}
