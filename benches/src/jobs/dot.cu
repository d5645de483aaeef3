#include "../harness.cuh"

constexpr unsigned DOT_GROUP = 256, DOT_GROUPS_PER_UNIT = 8;

__global__ void __launch_bounds__(DOT_GROUP)
    dot_kernel(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ sums,
               unsigned n) {
  __shared__ float tree[DOT_GROUP];
  unsigned me = threadIdx.x;
  float mine = 0;
  for (unsigned i = blockIdx.x * DOT_GROUP + me; i < n; i += gridDim.x * DOT_GROUP) {
    mine += a[i] * b[i];
  }
  tree[me] = mine;
#pragma unroll
  for (unsigned half = DOT_GROUP / 2; half > 0; half /= 2) {
    __syncthreads();
    if (me < half) tree[me] += tree[me + half];
  }
  if (me == 0) sums[blockIdx.x] = tree[0];
}

void dot(const Plan &plan) {
  int units;
  CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, plan.device));
  unsigned n = plan.size, groups = units * DOT_GROUPS_PER_UNIT;
  float *a = smalls(1, n), *b = smalls(2, n), *sums = zeroed<float>(groups);
  double microseconds = time_launches(plan, [&](unsigned) {
    dot_kernel<<<groups, DOT_GROUP, 0, plan.stream>>>(a, b, sums, n);
  });
  reply(microseconds, sums, groups);
}
