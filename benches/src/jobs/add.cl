#pragma OPENCL FP_CONTRACT OFF

kernel void add(global float *restrict a, global const float *restrict b,
                global const float *restrict c) {
  INDEX i = get_global_id(0);
  a[i] = b[i] + c[i];
}
