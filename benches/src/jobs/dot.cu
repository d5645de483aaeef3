#include "../harness.cuh"

constexpr unsigned GROUP = 256, GROUPS_PER_UNIT = 8;

// The group's sum, in its first thread.
__device__ float group_sum(float mine) {
  __shared__ float tree[GROUP];
  unsigned me = threadIdx.x;
  tree[me] = mine;
#pragma unroll
  for (unsigned half = GROUP / 2; half > 0; half /= 2) {
    __syncthreads();
    if (me < half) tree[me] = mine += tree[me + half];
  }
  return mine;
}

// The group that finishes last adds up the groups' sums, so one launch does it all.
__global__ void __launch_bounds__(GROUP, GROUPS_PER_UNIT)
    dot_kernel(const float *__restrict__ a, const float *__restrict__ b, volatile float *partials,
               unsigned *__restrict__ finished, float *__restrict__ sum, int n) {
  __shared__ bool is_last;
  unsigned me = threadIdx.x;
  float mine = 0;
  // With a signed index nvcc can count the trips, and so keeps several loads in flight.
  int stride = gridDim.x * GROUP;
#pragma unroll 4
  for (int i = blockIdx.x * GROUP + me; i < n; i += stride) mine += a[i] * b[i];
  mine = group_sum(mine);
  if (me == 0) {
    partials[blockIdx.x] = mine;
    __threadfence();
    // The count wraps to zero, ready for the next launch.
    is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  mine = 0;
  for (unsigned i = me; i < gridDim.x; i += GROUP) mine += partials[i];
  mine = group_sum(mine);
  if (me == 0) *sum = mine;
}

void dot(const Plan &plan) {
  unsigned n = plan.size, groups = compute_units(plan) * GROUPS_PER_UNIT;
  float *a = smalls(1, n), *b = uploaded<float>(n, [](unsigned at) { return small(2, at) + 0.5f; });
  float *partials = zeroed<float>(groups), *sum = zeroed<float>(1);
  unsigned *finished = zeroed<unsigned>(1);
  double microseconds = time_launches(plan, [&](unsigned) {
    dot_kernel<<<groups, GROUP, 0, plan.stream>>>(a, b, partials, finished, sum, n);
  });
  reply(microseconds, sum, 1);
}
