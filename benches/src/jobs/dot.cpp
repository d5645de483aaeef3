#include "../harness.hpp"

void dot(const Plan &plan) {
  unsigned n = plan.size;
  float *a = smalls(1, n), *b = uploaded<float>(n, [](unsigned at) { return small(2, at) + 0.5f; });
  float *total = zeroed<float>(1);
  double microseconds = time_launches(plan, [&](unsigned) {
    auto reduction = sycl::reduction(total, sycl::plus<float>(),
                                     sycl::property::reduction::initialize_to_identity());
    queue().parallel_for(sycl::range<1>(n), reduction,
                         [=](sycl::id<1> i, auto &sum) { sum += a[i] * b[i]; });
  });
  reply(microseconds, total, 1);
}
