// examples/cavity at a Reynolds number of 100, without its picture. Usage: cavity --size N

#include <algorithm>
#include <cmath>

#include "common.cuh"

constexpr int WIDTH = 128, HEIGHT = 2, STEPS_PER_CELL = 10, MOST_CROSSINGS = 500;
constexpr float LID_SPEED = 1.0f / STEPS_PER_CELL, REYNOLDS = 100;

// Direction `k` is (k % 3 - 1, k / 3 - 1), and its opposite is 8 - k.
__device__ constexpr float weight(int k) { return k == 4 ? 4.f / 9 : k % 2 ? 1.f / 9 : 1.f / 36; }

// The velocity, and the density's excess in `z`.
__device__ float3 moments(const float (&f)[9]) {
  float below = f[0] + f[1] + f[2], above = f[6] + f[7] + f[8];
  float left = f[0] + f[3] + f[6], right = f[2] + f[5] + f[8];
  return {right - left, above - below, below + above + (f[3] + f[4] + f[5])};
}

// A lattice is nine planes, one for each direction.
__global__ void __launch_bounds__(WIDTH * HEIGHT)
    step(int side, const float *__restrict__ from, float *__restrict__ to, float even_rate,
         float odd_rate) {
  int x = blockIdx.x * WIDTH + threadIdx.x, y = blockIdx.y * HEIGHT + threadIdx.y;
  if (x >= side || y >= side) return;
  int cell = y * side + x, plane = side * side;
  float f[9];
#pragma unroll
  for (int k = 0; k < 9; k++) {
    int dx = k % 3 - 1, dy = k / 3 - 1;
    bool is_wall = (dx > 0 && x == 0) || (dx < 0 && x == side - 1) || (dy > 0 && y == 0) ||
                   (dy < 0 && y == side - 1);
    f[k] = from[is_wall ? (8 - k) * plane + cell : k * plane + cell - dy * side - dx];
  }
  if (y == side - 1) {
    f[0] -= 6 * weight(0) * LID_SPEED;
    f[2] += 6 * weight(2) * LID_SPEED;
  }

  auto [u, v, density] = moments(f);
  float isotropic = density - 1.5f * (u * u + v * v), along[4] = {-u - v, -v, u - v, -u};
#pragma unroll
  for (int k = 0; k < 4; k++) {
    float even = 0.5f * (f[k] + f[8 - k]) - weight(k) * (isotropic + 4.5f * along[k] * along[k]);
    float odd = 0.5f * (f[k] - f[8 - k]) - weight(k) * 3 * along[k];
    to[k * plane + cell] = f[k] - even_rate * even - odd_rate * odd;
    to[(8 - k) * plane + cell] = f[8 - k] - even_rate * even + odd_rate * odd;
  }
  to[4 * plane + cell] = f[4] - even_rate * (f[4] - weight(4) * isotropic);
}

__global__ void observe(int plane, const float *__restrict__ lattice,
                        float2 *__restrict__ velocities, float *change) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  float distance = 0;
  if (cell < plane) {
    float f[9];
    for (int k = 0; k < 9; k++) f[k] = lattice[k * plane + cell];
    float3 moment = moments(f);
    float2 now{moment.x / LID_SPEED, moment.y / LID_SPEED}, old = velocities[cell];
    distance = fabsf(now.x - old.x) + fabsf(now.y - old.y);
    if (isnan(distance)) distance = INFINITY;
    velocities[cell] = now;
  }
  for (int by = 16; by > 0; by /= 2) distance = fmaxf(distance, __shfl_down_sync(~0u, distance, by));
  // Floats that are not negative have the order of their bits.
  if (threadIdx.x % 32 == 0) atomicMax(reinterpret_cast<int *>(change), __float_as_int(distance));
}

std::vector<float2> settle(cudaStream_t stream, int side, int *steps) {
  int plane = side * side;
  float time = 3 * (LID_SPEED * side / REYNOLDS);
  float even_rate = 1 / (time + 0.5f), odd_rate = 1 / (3.f / 16 / time + 0.5f);
  float *even = zeroed<float>(9 * plane), *odd = zeroed<float>(9 * plane), *change = zeroed<float>(1);
  float2 *velocities = zeroed<float2>(plane);

  dim3 group(WIDTH, HEIGHT), grid((side + WIDTH - 1) / WIDTH, (side + HEIGHT - 1) / HEIGHT);
  cudaGraphExec_t move_lid_one_cell = record(stream, [&] {
    for (int k = 0; k < STEPS_PER_CELL / 2; k++) {
      step<<<grid, group, 0, stream>>>(side, even, odd, even_rate, odd_rate);
      step<<<grid, group, 0, stream>>>(side, odd, even, even_rate, odd_rate);
    }
  });
  for (int crossings = 1; crossings <= MOST_CROSSINGS; crossings++) {
    for (int k = 0; k < side; k++) check(cudaGraphLaunch(move_lid_one_cell, stream));
    check(cudaMemsetAsync(change, 0, sizeof(float), stream));
    observe<<<(plane + 255) / 256, 256, 0, stream>>>(plane, even, velocities, change);
    check(cudaGetLastError());
    if (downloaded(change, 1)[0] <= 0.02f / REYNOLDS) {
      *steps = crossings * side * STEPS_PER_CELL;
      return downloaded(velocities, plane);
    }
  }
  fail("the flow is not steady");
}

float2 velocity_at(const std::vector<float2> &velocities, int side, float x, float y) {
  x = x * side - 0.5f, y = y * side - 0.5f;
  int column = std::min(int(x), side - 2), row = std::min(int(y), side - 2);
  auto mix = [](float2 a, float2 b, float t) {
    return float2{(1 - t) * a.x + t * b.x, (1 - t) * a.y + t * b.y};
  };
  const float2 *low = &velocities[row * side + column], *high = low + side;
  return mix(mix(low[0], low[1], x - column), mix(high[0], high[1], x - column), y - row);
}

int main(int count, char **arguments) {
  int side = count == 3 ? atoi(arguments[2]) : 0;
  if (side < 8 || side > 8192) fail("give --size N, from 8 to 8192");
  cudaDeviceProp device;
  cudaStream_t stream = open_device(&device);
  int steps;
  double start = seconds();
  std::vector<float2> velocities = settle(stream, side, &steps);
  printf("Solved: %d steps in %.3f s\n", steps, seconds() - start);

  // Ghia, Ghia and Shin's points, on their grid of 128 intervals.
  auto point = [](int at) { return roundf(at / 128.f * 1e4f) / 1e4f; };
  for (int at : {125, 124, 123, 122, 109, 94, 79, 64, 58, 36, 22, 13, 9, 8, 7}) {
    printf("u at y = %.4f %9.5f\n", point(at), velocity_at(velocities, side, 0.5f, point(at)).x);
  }
  for (int at : {124, 123, 122, 121, 116, 110, 103, 64, 30, 29, 20, 12, 10, 9, 8}) {
    printf("v at x = %.4f %9.5f\n", point(at), velocity_at(velocities, side, point(at), 0.5f).y);
  }
}
