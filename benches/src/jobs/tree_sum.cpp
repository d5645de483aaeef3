#include "../harness.hpp"

constexpr size_t GROUP = 256;

void tree_sum(const Plan &plan) {
  unsigned groups = plan.size / GROUP;
  float *x = smalls(1, plan.size), *totals = zeroed<float>(groups);
  sycl::nd_range<1> range(plan.size, GROUP);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(range, [=](sycl::nd_item<1> it) UNALIASED
                                [[sycl::reqd_work_group_size(GROUP)]] {
      auto &tree = local<float[GROUP]>(it);
      size_t me = it.get_local_id(0);
      tree[me] = x[it.get_global_id(0)];
      for (size_t half = GROUP / 2; half > 0; half /= 2) {
        barrier(it);
        if (me < half) tree[me] += tree[me + half];
      }
      if (me == 0) totals[it.get_group(0)] = tree[0];
    });
  });
  reply(microseconds, totals, groups);
}
