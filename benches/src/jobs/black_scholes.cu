#include "../harness.cuh"

constexpr float RATE = 0.02f, VOLATILITY = 0.3f;

__device__ float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float high = 1.7814779f + k * (-1.8212559f + k * 1.3302745f);
  float polynomial = k * (0.31938153f + k * (-0.35656378f + k * high));
  float tail = 0.3989423f * expf(-0.5f * d * d) * polynomial;
  return d > 0 ? 1.0f - tail : tail;
}

__global__ void black_scholes_kernel(const float *__restrict__ spots,
                                     const float *__restrict__ strikes,
                                     const float *__restrict__ expiries, float *__restrict__ calls,
                                     float *__restrict__ puts, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float spot = spots[i], strike = strikes[i], years = expiries[i];
  float spread = VOLATILITY * sqrtf(years);
  float d1 = (logf(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread;
  float n1 = normal(d1), n2 = normal(d1 - spread);
  float discounted = strike * expf(-RATE * years);
  calls[i] = spot * n1 - discounted * n2;
  puts[i] = discounted * (1.0f - n2) - spot * (1.0f - n1);
}

void black_scholes(const Plan &plan) {
  unsigned n = plan.size, groups = groups_covering(n, 256);
  auto uniform = [=](unsigned seed, float least, float width) {
    return uploaded<float>(n, [=](unsigned at) { return least + width * unit(seed, at); });
  };
  float *spots = uniform(1, 16, 32), *strikes = uniform(2, 8, 64), *years = uniform(3, 0.25f, 8);
  float *prices = zeroed<float>(2 * n);
  double microseconds = time_launches(plan, [&](unsigned) {
    black_scholes_kernel<<<groups, 256, 0, plan.stream>>>(spots, strikes, years, prices, prices + n,
                                                          n);
  });
  reply(microseconds, prices, 2 * n);
}
