#include "launch.cu"

void launch_wait(const Plan &plan) {
  unsigned *slots = zeroed<unsigned>(plan.size);
  double microseconds = time_launches(plan, [&](unsigned at) {
    mark_kernel<<<1, 1, 0, plan.stream>>>(slots, at);
    CHECK(cudaStreamSynchronize(plan.stream));
  });
  reply(microseconds, slots, plan.size);
}
