#pragma OPENCL FP_CONTRACT OFF

kernel void mul(global float *restrict a, global const float *restrict b, float s) {
  INDEX i = get_global_id(0);
  a[i] = s * b[i];
}
