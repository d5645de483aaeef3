#include "../harness.hpp"

void mul(const Plan &plan) {
  unsigned n = plan.size;
  float *a = zeroed<float>(n), *b = smalls(1, n), s = 0.25f;
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> i) UNALIASED { a[i] = s * b[i]; });
  });
  reply(microseconds, a, n);
}
