#include "../harness.hpp"

// The range covers the edges too, so that it divides into groups and its rows start on cache lines.
void stencil(const Plan &plan) {
  size_t n = plan.size;
  float *old = smalls(1, n * n), *next = zeroed<float>(n * n), rate = 0.125f;
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(sycl::range<2>(n, n), [=](sycl::id<2> i) UNALIASED {
      size_t y = i[0], x = i[1], at = y * n + x;
      if (y < 1 || y >= n - 1 || x < 1 || x >= n - 1) return;
      float around = old[at - n] + old[at + n] + old[at - 1] + old[at + 1];
      next[at] = old[at] + rate * (around - 4.0f * old[at]);
    });
  });
  reply(microseconds, next, n * n);
}
