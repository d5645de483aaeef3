#include "../harness.hpp"

constexpr unsigned BINS = 256, GROUPS_PER_UNIT = 8;

using sycl::access::address_space;
using LocalBin = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed,
                                  sycl::memory_scope::work_group, address_space::local_space>;
using GlobalBin = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed,
                                   sycl::memory_scope::device, address_space::global_space>;

void histogram(const Plan &plan) {
  unsigned n = plan.size;
  unsigned units = queue().get_device().get_info<sycl::info::device::max_compute_units>();
  unsigned *keys = uploaded<unsigned>(n, [](unsigned at) { return hash(1, at) >> 24; });
  unsigned *totals = zeroed<unsigned>(BINS);
  sycl::nd_range<1> range(units * GROUPS_PER_UNIT * BINS, BINS);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().memset(totals, 0, BINS * sizeof *totals);
    queue().parallel_for(range, [=](sycl::nd_item<1> it) UNALIASED
                                [[sycl::reqd_work_group_size(BINS)]] {
      auto &bins = local<unsigned[BINS]>(it);
      size_t me = it.get_local_id(0);
      bins[me] = 0;
      barrier(it);
      for (size_t i = it.get_global_id(0); i < n; i += it.get_global_range(0)) {
        LocalBin(bins[keys[i]]).fetch_add(1);
      }
      barrier(it);
      GlobalBin(totals[me]).fetch_add(bins[me]);
    });
  });
  reply(microseconds, totals, BINS);
}
