#pragma OPENCL FP_CONTRACT ON

#define RATE 0.02f
#define VOLATILITY 0.3f

static float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float high = 1.7814779f + k * (-1.8212559f + k * 1.3302745f);
  float polynomial = k * (0.31938153f + k * (-0.35656378f + k * high));
  float tail = 0.3989423f * exp(-0.5f * d * d) * polynomial;
  return d > 0.0f ? 1.0f - tail : tail;
}

kernel void price(global const float *restrict spots, global const float *restrict strikes,
                  global const float *restrict expiries, global float *restrict calls,
                  global float *restrict puts) {
  INDEX i = get_global_id(0);
  float spot = spots[i], strike = strikes[i], years = expiries[i];
  float spread = VOLATILITY * sqrt(years);
  float d1 = (log(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread;
  float n1 = normal(d1), n2 = normal(d1 - spread);
  float discounted = strike * exp(-RATE * years);
  calls[i] = spot * n1 - discounted * n2;
  puts[i] = discounted * (1.0f - n2) - spot * (1.0f - n1);
}
