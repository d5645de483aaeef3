#include "../harness.cuh"

#include <cub/device/device_radix_sort.cuh>

void sort(const Plan &plan) {
  int n = plan.size;
  unsigned *unsorted = uploaded<unsigned>(n, [](unsigned at) { return hash(1, at); });
  cub::DoubleBuffer<unsigned> keys(zeroed<unsigned>(n), zeroed<unsigned>(n));
  size_t bytes = 0;
  auto run = [&](void *scratch) {
    CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, n, 0, 32, plan.stream));
  };
  run(nullptr);
  char *scratch = zeroed<char>(bytes);
  double microseconds = time_launches(plan, [&](unsigned) {
    CHECK(cudaMemcpyAsync(keys.Current(), unsorted, n * sizeof(unsigned), cudaMemcpyDeviceToDevice,
                          plan.stream));
    run(scratch);
  });
  reply(microseconds, keys.Current(), n);
}
