#pragma OPENCL FP_CONTRACT ON

#define GROUP 256

// Writes the group's sum to its place in `sums`.
static void sum_group(float mine, local float *tree, global float *sums) {
  int me = get_local_id(0);
  tree[me] = mine;
#pragma unroll
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < apart) tree[me] = mine += tree[me + apart];
  }
  if (me == 0) sums[get_group_id(0)] = mine;
}

// For a GPU: neighbouring work-items read neighbouring elements.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void strided(global const float *restrict a, global const float *restrict b,
             global float *restrict partials, int n) {
  local float tree[GROUP];
  float mine = 0.0f;
  INDEX stride = get_global_size(0);
#pragma unroll 4
  for (INDEX i = get_global_id(0); i < n; i += stride) mine += a[i] * b[i];
  sum_group(mine, tree, partials);
}

// For a CPU: each work-item reads a stretch of its own, a vector at a time.
kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float16)))
void chunked(global const float16 *restrict a, global const float16 *restrict b,
             global float *restrict partials, int n) {
  size_t me = get_global_id(0), items = get_global_size(0), vectors = n / 16;
  size_t chunk = (vectors + items - 1) / items, end = min(vectors, (me + 1) * chunk);
  float16 by_16 = 0.0f;
  for (size_t i = me * chunk; i < end; i++) by_16 += a[i] * b[i];
  float8 by_8 = by_16.lo + by_16.hi;
  float4 by_4 = by_8.lo + by_8.hi;
  float mine = by_4.x + by_4.y + by_4.z + by_4.w;
  for (size_t i = 16 * vectors + me; i < n; i += items) {
    mine += ((global const float *)a)[i] * ((global const float *)b)[i];
  }
  partials[me] = mine;
}

// A launch of its own, as in OpenCL 1.2 one group need not see what another wrote.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void total(global const float *restrict partials, global float *restrict sum, int n) {
  local float tree[GROUP];
  float mine = 0.0f;
  for (INDEX i = get_local_id(0); i < n; i += GROUP) mine += partials[i];
  sum_group(mine, tree, sum);
}
