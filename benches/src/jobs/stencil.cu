#include "../harness.cuh"

// The threads cover the edges too, so that each warp's row starts on a cache line.
__global__ void stencil_kernel(const float *__restrict__ old, float *__restrict__ next, float rate,
                               int n) {
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (y < 1 || y >= n - 1 || x < 1 || x >= n - 1) return;
  int at = y * n + x;
  float around = old[at - n] + old[at + n] + old[at - 1] + old[at + 1];
  next[at] = old[at] + rate * (around - 4.0f * old[at]);
}

void stencil(const Plan &plan) {
  unsigned n = plan.size;
  float *old = smalls(1, n * n), *next = zeroed<float>(n * n);
  dim3 group(64, 4), groups(groups_covering(n, group.x), groups_covering(n, group.y));
  double microseconds = time_launches(plan, [&](unsigned) {
    stencil_kernel<<<groups, group, 0, plan.stream>>>(old, next, 0.125f, n);
  });
  reply(microseconds, next, n * n);
}
