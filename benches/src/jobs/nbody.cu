#include "../harness.cuh"

constexpr float SOFTENING = 0.01f;

// A body's `w` is its mass.
__global__ void nbody_kernel(const float4 *__restrict__ bodies, float3 *__restrict__ accelerations,
                             int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
    float inverse = 1.0f / sqrtf(x * x + y * y + z * z + SOFTENING);
    float pull = other.w * inverse * inverse * inverse;
    ax += pull * x;
    ay += pull * y;
    az += pull * z;
  }
  accelerations[i] = make_float3(ax, ay, az);
}

void nbody(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  float4 *bodies = uploaded<float4>(n, [](unsigned at) {
    return make_float4(unit(1, at), unit(2, at), unit(3, at), unit(4, at));
  });
  float3 *accelerations = zeroed<float3>(n);
  double microseconds = time_launches(plan, [&](unsigned) {
    nbody_kernel<<<groups, 256, 0, plan.stream>>>(bodies, accelerations, n);
  });
  reply(microseconds, accelerations, n);
}
