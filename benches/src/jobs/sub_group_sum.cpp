#include "../harness.hpp"

constexpr unsigned GROUP = 256, LANES = 32, SUB_GROUPS = GROUP / LANES;

void sub_group_sum(const Plan &plan) {
  unsigned groups = plan.size / GROUP;
  float *x = smalls(1, plan.size), *totals = zeroed<float>(groups);
  sycl::nd_range<1> range(plan.size, GROUP);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(range, [=](sycl::nd_item<1> it) UNALIASED
                                [[sycl::reqd_work_group_size(GROUP)]]
                                [[sycl::reqd_sub_group_size(LANES)]] {
      auto &partials = local<float[SUB_GROUPS]>(it);
      sycl::sub_group sub_group = it.get_sub_group();
      unsigned number = sub_group.get_group_linear_id(), lane = sub_group.get_local_linear_id();
      float partial = reduce_over_group(sub_group, x[it.get_global_id(0)], sycl::plus<float>());
      if (lane == 0) partials[number] = partial;
      barrier(it);
      if (number == 0) {
        partial = lane < SUB_GROUPS ? partials[lane] : 0.0f;
        float sum = reduce_over_group(sub_group, partial, sycl::plus<float>());
        if (lane == 0) totals[it.get_group(0)] = sum;
      }
    });
  });
  reply(microseconds, totals, groups);
}
