#include "../harness.cuh"

constexpr unsigned GROUP = 256, LANES = 32, WARPS = GROUP / LANES;

// The warp's sum, in its first lane.
__device__ float warp_sum(float mine) {
#pragma unroll
  for (unsigned half = LANES / 2; half > 0; half /= 2) mine += __shfl_down_sync(~0u, mine, half);
  return mine;
}

__global__ void __launch_bounds__(GROUP)
    sub_group_sum_kernel(const float *__restrict__ x, float *__restrict__ totals) {
  __shared__ float partials[WARPS];
  unsigned warp = threadIdx.x / LANES, lane = threadIdx.x % LANES;
  float partial = warp_sum(x[blockIdx.x * GROUP + threadIdx.x]);
  if (lane == 0) partials[warp] = partial;
  __syncthreads();
  if (warp == 0) {
    float sum = warp_sum(lane < WARPS ? partials[lane] : 0.0f);
    if (lane == 0) totals[blockIdx.x] = sum;
  }
}

void sub_group_sum(const Plan &plan) {
  unsigned groups = plan.size / GROUP;
  float *x = smalls(1, plan.size), *totals = zeroed<float>(groups);
  double microseconds = time_launches(plan, [&](unsigned) {
    sub_group_sum_kernel<<<groups, GROUP, 0, plan.stream>>>(x, totals);
  });
  reply(microseconds, totals, groups);
}
