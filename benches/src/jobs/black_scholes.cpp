#include "../harness.hpp"

constexpr float RATE = 0.02f, VOLATILITY = 0.3f;

static float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * sycl::fabs(d));
  float high = 1.7814779f + k * (-1.8212559f + k * 1.3302745f);
  float polynomial = k * (0.31938153f + k * (-0.35656378f + k * high));
  float tail = 0.3989423f * sycl::exp(-0.5f * d * d) * polynomial;
  return d > 0 ? 1.0f - tail : tail;
}

void black_scholes(const Plan &plan) {
  unsigned n = plan.size;
  auto uniform = [=](unsigned seed, float least, float width) {
    return uploaded<float>(n, [=](unsigned at) { return least + width * unit(seed, at); });
  };
  float *spots = uniform(1, 16, 32), *strikes = uniform(2, 8, 64), *expiries = uniform(3, 0.25f, 8);
  float *calls = zeroed<float>(2 * n), *puts = calls + n;
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> i) UNALIASED {
      float spot = spots[i], strike = strikes[i], years = expiries[i];
      float spread = VOLATILITY * sycl::sqrt(years);
      float drift = RATE + 0.5f * VOLATILITY * VOLATILITY;
      float d1 = (sycl::log(spot / strike) + drift * years) / spread;
      float n1 = normal(d1), n2 = normal(d1 - spread);
      float discounted = strike * sycl::exp(-RATE * years);
      calls[i] = spot * n1 - discounted * n2;
      puts[i] = discounted * (1.0f - n2) - spot * (1.0f - n1);
    });
  });
  reply(microseconds, calls, 2 * n);
}
