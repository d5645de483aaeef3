#pragma OPENCL FP_CONTRACT ON

#define TILE 16

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void matmul(global const float *restrict a, global const float *restrict b,
            global float *restrict c, int n) {
  local float tile_a[TILE][TILE], tile_b[TILE][TILE];
  INDEX y = get_local_id(1), x = get_local_id(0), row = get_global_id(1), col = get_global_id(0);
  float sum = 0.0f;
  for (INDEX k = 0; k < n; k += TILE) {
    tile_a[y][x] = a[row * n + k + x];
    tile_b[y][x] = b[(k + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (INDEX j = 0; j < TILE; j++) sum += tile_a[y][j] * tile_b[j][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}
