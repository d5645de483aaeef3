#include "../harness.cuh"

__global__ void spmv_kernel(const int *__restrict__ starts, const int *__restrict__ columns,
                            const float *__restrict__ values, const float *__restrict__ x,
                            float *__restrict__ y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
    sum += values[entry] * x[columns[entry]];
  }
  y[row] = sum;
}

void spmv(const Plan &plan) {
  auto row_start = [](unsigned row) { return row == 0 ? 0 : 8 * row + (hash(3, row) >> 29); };
  unsigned n = plan.size, entries = row_start(n), groups = groups_covering(n, 256);
  auto column = [=](unsigned entry) { return (entry / 8 + (hash(4, entry) >> 22)) % n; };
  int *starts = uploaded<int>(n + 1, row_start), *columns = uploaded<int>(entries, column);
  float *values = smalls(1, entries), *x = smalls(2, n), *y = zeroed<float>(n);
  double microseconds = time_launches(plan, [&](unsigned) {
    spmv_kernel<<<groups, 256, 0, plan.stream>>>(starts, columns, values, x, y, n);
  });
  reply(microseconds, y, n);
}
