#include "../harness.cuh"

#include <cub/device/device_scan.cuh>

void scan(const Plan &plan) {
  int n = plan.size;
  unsigned *x = uploaded<unsigned>(n, [](unsigned at) { return hash(1, at) >> 28; });
  unsigned *sums = zeroed<unsigned>(n);
  size_t bytes = 0;
  auto run = [&](void *scratch) {
    CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, x, sums, n, plan.stream));
  };
  run(nullptr);
  char *scratch = zeroed<char>(bytes);
  reply(time_launches(plan, [&](unsigned) { run(scratch); }), sums, n);
}
