#include "../harness.cuh"

__global__ void mark_kernel(unsigned *__restrict__ slots, unsigned at) { slots[at] = at + 1; }

void launch(const Plan &plan) {
  unsigned *slots = zeroed<unsigned>(plan.size);
  double microseconds = time_launches(plan, [&](unsigned at) {
    mark_kernel<<<1, 1, 0, plan.stream>>>(slots, at);
  });
  reply(microseconds, slots, plan.size);
}
