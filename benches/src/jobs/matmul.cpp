#include "../harness.hpp"

constexpr size_t TILE = 16;

void matmul(const Plan &plan) {
  size_t n = plan.size;
  float *a = smalls(1, n * n), *b = smalls(2, n * n), *c = zeroed<float>(n * n);
  sycl::nd_range<2> range({n, n}, {TILE, TILE});
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(range, [=](sycl::nd_item<2> it) UNALIASED
                                [[sycl::reqd_work_group_size(TILE, TILE)]] {
      auto &[tile_a, tile_b] = local<float[2][TILE][TILE]>(it);
      size_t y = it.get_local_id(0), x = it.get_local_id(1);
      size_t row = it.get_global_id(0), col = it.get_global_id(1);
      float sum = 0;
      for (size_t k = 0; k < n; k += TILE) {
        tile_a[y][x] = a[row * n + k + x];
        tile_b[y][x] = b[(k + y) * n + col];
        barrier(it);
#pragma unroll
        for (size_t j = 0; j < TILE; j++) sum += tile_a[y][j] * tile_b[j][x];
        barrier(it);
      }
      c[row * n + col] = sum;
    });
  });
  reply(microseconds, c, n * n);
}
