#include "../harness.cuh"

__global__ void mul_kernel(float *__restrict__ a, const float *__restrict__ b, float s,
                           unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = s * b[i];
}

void mul(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  float *a = zeroed<float>(n), *b = smalls(1, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    mul_kernel<<<groups, 256, 0, plan.stream>>>(a, b, 0.25f, n);
  });
  reply(microseconds, a, n);
}
