#pragma OPENCL FP_CONTRACT ON

// The range covers the edges too, so that it divides into groups and its rows start on cache lines.
kernel void diffuse(global const float *restrict old, global float *restrict next, float rate,
                    int n) {
  INDEX y = get_global_id(1), x = get_global_id(0);
  if (y < 1 || y >= n - 1 || x < 1 || x >= n - 1) return;
  INDEX at = y * n + x;
  float around = old[at - n] + old[at + n] + old[at - 1] + old[at + 1];
  next[at] = old[at] + rate * (around - 4.0f * old[at]);
}
