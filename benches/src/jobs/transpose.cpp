#include "../harness.hpp"

constexpr size_t TILE = 32, ROWS = 8;

void transpose(const Plan &plan) {
  size_t n = plan.size;
  float *from = uploaded<float>(n * n, [](unsigned at) { return unit(1, at); });
  float *to = zeroed<float>(n * n);
  sycl::nd_range<2> range({n / TILE * ROWS, n}, {ROWS, TILE});
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(range, [=](sycl::nd_item<2> it) UNALIASED
                                [[sycl::reqd_work_group_size(ROWS, TILE)]] {
      auto &tile = local<float[TILE][TILE + 1]>(it);
      size_t y = it.get_local_id(0), x = it.get_local_id(1);
      size_t top = it.get_group(0) * TILE, left = it.get_group(1) * TILE;
#pragma unroll
      for (size_t j = 0; j < TILE; j += ROWS) tile[y + j][x] = from[(top + y + j) * n + left + x];
      barrier(it);
#pragma unroll
      for (size_t j = 0; j < TILE; j += ROWS) to[(left + y + j) * n + top + x] = tile[x][y + j];
    });
  });
  reply(microseconds, to, n * n);
}
