#pragma OPENCL FP_CONTRACT ON

#define ITERATIONS 1000

kernel __attribute__((work_group_size_hint(16, 16, 1)))
void escape_time(global uint *restrict counts, float pixel, int size) {
  // Not an `INDEX`, as few CPUs convert vectors of 64-bit integers to floats.
  int row = get_global_id(1), col = get_global_id(0);
  if (row >= size || col >= size) return;
  float c_re = col * pixel - 2.0f, c_im = row * pixel - 1.5f, re = 0.0f, im = 0.0f;
  uint n = 0;
  while (n < ITERATIONS && re * re + im * im <= 4.0f) {
    float next_re = re * re - im * im + c_re;
    im = 2.0f * re * im + c_im;
    re = next_re;
    n++;
  }
  counts[row * size + col] = n;
}
