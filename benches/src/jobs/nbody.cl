#pragma OPENCL FP_CONTRACT ON

#define SOFTENING 0.01f

// A body's `w` is its mass.
kernel __attribute__((work_group_size_hint(256, 1, 1)))
void accelerate(global const float4 *restrict bodies, global float *restrict accelerations, int n) {
  INDEX i = get_global_id(0);
  if (i >= n) return;
  float4 me = bodies[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (INDEX j = 0; j < n; j++) {
    float4 other = bodies[j];
    float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
    float inverse = 1.0f / sqrt(x * x + y * y + z * z + SOFTENING);
    float pull = other.w * inverse * inverse * inverse;
    ax += pull * x;
    ay += pull * y;
    az += pull * z;
  }
  accelerations[3 * i] = ax;
  accelerations[3 * i + 1] = ay;
  accelerations[3 * i + 2] = az;
}
