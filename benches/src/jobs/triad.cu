#include "../harness.cuh"

__global__ void triad_kernel(float *__restrict__ a, const float *__restrict__ b,
                             const float *__restrict__ c, float s, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}

void triad(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  float *a = zeroed<float>(n), *b = smalls(1, n), *c = smalls(2, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    triad_kernel<<<groups, 256, 0, plan.stream>>>(a, b, c, 0.25f, n);
  });
  reply(microseconds, a, n);
}
