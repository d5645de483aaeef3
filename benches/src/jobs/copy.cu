#include "../harness.cuh"

__global__ void copy_kernel(float *__restrict__ a, const float *__restrict__ b, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i];
}

void copy(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  float *a = zeroed<float>(n), *b = smalls(1, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    copy_kernel<<<groups, 256, 0, plan.stream>>>(a, b, n);
  });
  reply(microseconds, a, n);
}
