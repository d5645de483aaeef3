#include "../harness.hpp"

constexpr unsigned ITERATIONS = 1000;

void mandelbrot(const Plan &plan) {
  unsigned size = plan.size, *counts = zeroed<unsigned>(size * size);
  float step = 3.0f / size;
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(sycl::range<2>(size, size), [=](sycl::item<2> i) UNALIASED {
      int row = i[0], col = i[1];
      float c_re = col * step - 2.0f, c_im = row * step - 1.5f, re = 0, im = 0;
      unsigned n = 0;
      while (n < ITERATIONS && re * re + im * im <= 4.0f) {
        float next_re = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next_re;
        n++;
      }
      counts[i.get_linear_id()] = n;
    });
  });
  reply(microseconds, counts, size * size);
}
