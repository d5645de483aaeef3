#include "../harness.cuh"

constexpr int TILE = 32, ROWS = 8;

__global__ void __launch_bounds__(TILE * ROWS)
    transpose_kernel(const float *__restrict__ from, float *__restrict__ to, int n) {
  __shared__ float tile[TILE][TILE + 1];
  int y = threadIdx.y, x = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
#pragma unroll
  for (int j = 0; j < TILE; j += ROWS) tile[y + j][x] = from[(top + y + j) * n + left + x];
  __syncthreads();
#pragma unroll
  for (int j = 0; j < TILE; j += ROWS) to[(left + y + j) * n + top + x] = tile[x][y + j];
}

void transpose(const Plan &plan) {
  unsigned n = plan.size;
  float *from = uploaded<float>(n * n, [](unsigned at) { return unit(1, at); });
  float *to = zeroed<float>(n * n);
  dim3 groups(n / TILE, n / TILE), group(TILE, ROWS);
  double microseconds = time_launches(plan, [&](unsigned) {
    transpose_kernel<<<groups, group, 0, plan.stream>>>(from, to, n);
  });
  reply(microseconds, to, n * n);
}
