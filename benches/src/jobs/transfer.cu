#include "../harness.cuh"

__global__ void count_kernel(unsigned *__restrict__ words, unsigned size) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < size) words[at]++;
}

// Unlike the Rust version, it allocates on the device only once.
void transfer(const Plan &plan) {
  auto host = tabulate<unsigned>(plan.size, [](unsigned at) { return hash(1, at); });
  unsigned *words = zeroed<unsigned>(plan.size), trips = 0;
  size_t bytes = plan.size * sizeof(unsigned);
  double microseconds = time_launches(plan, [&](unsigned) {
    CHECK(cudaMemcpy(words, host.get(), bytes, cudaMemcpyHostToDevice));
    count_kernel<<<groups_covering(plan.size, 256), 256>>>(words, plan.size);
    CHECK(cudaMemcpy(host.get(), words, bytes, cudaMemcpyDeviceToHost));
    trips++;
  });
  for (unsigned at = 0; at < plan.size; at++) host[at] -= trips - 1;
  reply(microseconds, host.get(), plan.size);
}
