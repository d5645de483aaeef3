#include "../harness.hpp"

constexpr unsigned ITERATIONS = 1000;

void mandelbrot(const Plan &plan) {
  unsigned size = plan.size, *counts = zeroed<unsigned>(size * size);
  float step = 3.0f / size;
  size_t side = groups_covering(size, 16) * 16;
  sycl::nd_range<2> range({side, side}, {16, 16});
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(range, [=](sycl::nd_item<2> it) UNALIASED {
      unsigned row = it.get_global_id(0), col = it.get_global_id(1);
      if (row >= size || col >= size) return;
      float c_re = col * step - 2.0f, c_im = row * step - 1.5f, re = 0, im = 0;
      unsigned n = 0;
      while (n < ITERATIONS && re * re + im * im <= 4.0f) {
        float next_re = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next_re;
        n++;
      }
      counts[row * size + col] = n;
    });
  });
  reply(microseconds, counts, size * size);
}
