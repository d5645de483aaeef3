#include "../harness.cuh"

__global__ void add_kernel(float *__restrict__ a, const float *__restrict__ b,
                           const float *__restrict__ c, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + c[i];
}

void add(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  float *a = zeroed<float>(n), *b = smalls(1, n), *c = smalls(2, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    add_kernel<<<groups, 256, 0, plan.stream>>>(a, b, c, n);
  });
  reply(microseconds, a, n);
}
