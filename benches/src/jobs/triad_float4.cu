#include "../harness.cuh"

__global__ void triad_float4_kernel(float4 *__restrict__ a, const float4 *__restrict__ b,
                                    const float4 *__restrict__ c, float s, unsigned quads) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  float4 x = b[i], y = c[i];
  a[i] = make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * y.w);
}

void triad_float4(const Plan &plan) {
  // The arrays are padded to whole vectors, so the kernel needs no tail.
  unsigned quads = groups_covering(plan.size, 4), groups = groups_covering(quads, 256);
  float *a = zeroed<float>(4 * quads), *b = smalls(1, 4 * quads), *c = smalls(2, 4 * quads);
  double microseconds = time_launches(plan, [&](unsigned) {
    triad_float4_kernel<<<groups, 256, 0, plan.stream>>>((float4 *)a, (float4 *)b, (float4 *)c,
                                                         0.25f, quads);
  });
  reply(microseconds, a, plan.size);
}
