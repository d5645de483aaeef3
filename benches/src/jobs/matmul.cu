#include "../harness.cuh"

constexpr int TILE = 16;

__global__ void __launch_bounds__(TILE * TILE)
    matmul_kernel(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c,
                  int n) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int y = threadIdx.y, x = threadIdx.x;
  int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum = 0;
  for (int k = 0; k < n; k += TILE) {
    tile_a[y][x] = a[row * n + k + x];
    tile_b[y][x] = b[(k + y) * n + col];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < TILE; j++) sum += tile_a[y][j] * tile_b[j][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

void matmul(const Plan &plan) {
  unsigned n = plan.size;
  float *a = smalls(1, n * n), *b = smalls(2, n * n), *c = zeroed<float>(n * n);
  dim3 groups(n / TILE, n / TILE), group(TILE, TILE);
  double microseconds = time_launches(plan, [&](unsigned) {
    matmul_kernel<<<groups, group, 0, plan.stream>>>(a, b, c, n);
  });
  reply(microseconds, c, n * n);
}
