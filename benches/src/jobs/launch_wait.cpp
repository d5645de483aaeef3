#include "../harness.hpp"

void launch_wait(const Plan &plan) {
  unsigned *slots = zeroed<unsigned>(plan.size);
  double microseconds = time_launches(plan, [&](unsigned at) {
    queue().single_task([=] { slots[at] = at + 1; }).wait();
  });
  reply(microseconds, slots, plan.size);
}
