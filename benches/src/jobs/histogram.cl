#define BINS 256

kernel __attribute__((reqd_work_group_size(BINS, 1, 1)))
void count(global const uint *restrict keys, global uint *restrict totals, int n) {
  local uint bins[BINS];
  INDEX me = get_local_id(0), stride = get_global_size(0);
  bins[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (INDEX i = get_global_id(0); i < n; i += stride) atomic_inc(&bins[keys[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&totals[me], bins[me]);
}
