kernel void copy(global float *restrict a, global const float *restrict b) {
  INDEX i = get_global_id(0);
  a[i] = b[i];
}
