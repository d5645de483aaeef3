#include "../harness.cuh"

constexpr unsigned ITERATIONS = 1000;

__global__ void mandelbrot_kernel(unsigned *__restrict__ counts, float step, unsigned size) {
  unsigned row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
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
}

void mandelbrot(const Plan &plan) {
  unsigned size = plan.size, *counts = zeroed<unsigned>(size * size);
  dim3 groups(groups_covering(size, 16), groups_covering(size, 16)), group(16, 16);
  float step = 3.0f / size;
  double microseconds = time_launches(plan, [&](unsigned) {
    mandelbrot_kernel<<<groups, group, 0, plan.stream>>>(counts, step, size);
  });
  reply(microseconds, counts, size * size);
}
