#include "../harness.hpp"

void spmv(const Plan &plan) {
  auto row_start = [](unsigned row) { return row == 0 ? 0 : 8 * row + (hash(3, row) >> 29); };
  unsigned n = plan.size, entries = row_start(n);
  auto column = [=](unsigned entry) { return (entry / 8 + (hash(4, entry) >> 22)) % n; };
  int *starts = uploaded<int>(n + 1, row_start), *columns = uploaded<int>(entries, column);
  float *values = smalls(1, entries), *x = smalls(2, n), *y = zeroed<float>(n);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> row) UNALIASED {
      float sum = 0;
      for (int entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
        sum += values[entry] * x[columns[entry]];
      }
      y[row] = sum;
    });
  });
  reply(microseconds, y, n);
}
