#include "../harness.cuh"

#include <cub/device/device_reduce.cuh>

void reduce(const Plan &plan) {
  int n = plan.size;
  float *x = uploaded<float>(n, [](unsigned at) { return small(1, at) + 0.5f; });
  float *sum = zeroed<float>(1);
  size_t bytes = 0;
  auto run = [&](void *scratch) { CHECK(cub::DeviceReduce::Sum(scratch, bytes, x, sum, n, plan.stream)); };
  run(nullptr);
  char *scratch = zeroed<char>(bytes);
  reply(time_launches(plan, [&](unsigned) { run(scratch); }), sum, 1);
}
