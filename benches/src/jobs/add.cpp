#include "../harness.hpp"

void add(const Plan &plan) {
  unsigned n = plan.size;
  float *a = zeroed<float>(n), *b = smalls(1, n), *c = smalls(2, n);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> i) UNALIASED { a[i] = b[i] + c[i]; });
  });
  reply(microseconds, a, n);
}
