#include "../harness.cuh"

constexpr unsigned BINS = 256, GROUPS_PER_UNIT = 8;

__global__ void __launch_bounds__(BINS)
    histogram_kernel(const unsigned *__restrict__ keys, unsigned *__restrict__ totals, int n) {
  __shared__ unsigned bins[BINS];
  unsigned me = threadIdx.x;
  bins[me] = 0;
  __syncthreads();
  int stride = gridDim.x * BINS;
  for (int i = blockIdx.x * BINS + me; i < n; i += stride) atomicAdd(&bins[keys[i]], 1u);
  __syncthreads();
  atomicAdd(&totals[me], bins[me]);
}

void histogram(const Plan &plan) {
  unsigned n = plan.size, groups = compute_units(plan) * GROUPS_PER_UNIT;
  unsigned *keys = uploaded<unsigned>(n, [](unsigned at) { return hash(1, at) >> 24; });
  unsigned *totals = zeroed<unsigned>(BINS);
  double microseconds = time_launches(plan, [&](unsigned) {
    CHECK(cudaMemsetAsync(totals, 0, BINS * sizeof *totals, plan.stream));
    histogram_kernel<<<groups, BINS, 0, plan.stream>>>(keys, totals, n);
  });
  reply(microseconds, totals, BINS);
}
