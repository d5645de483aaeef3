#include "../harness.hpp"

void copy(const Plan &plan) {
  unsigned n = plan.size;
  float *a = zeroed<float>(n), *b = smalls(1, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> i) UNALIASED { a[i] = b[i]; });
  });
  reply(microseconds, a, n);
}
