// examples/conjugate_gradients on its Poisson problem. Usage: conjugate_gradients --size N

#include <cmath>

#include "common.cuh"

constexpr int GROUP = 256, BATCH = 25, MOST_ITERATIONS = 100000;
constexpr double TOLERANCE = 1e-10;
// Fewer than would fit leave registers for more loads in flight, which gains 5% on an H100.
constexpr int GROUPS_PER_UNIT = 5;

enum Status { RUNNING, CONVERGED, INDEFINITE, EXHAUSTED };

struct State {
  Status status;
  int iterations;
  double r_dot_z, beta, p_dot_q;
};

// Where the groups of a launch leave their sums.
struct Scratch {
  double *partials;
  unsigned *finished;
};

// Leaves the group's sums in its first thread.
template <int N> __device__ void sum_over_group(double (&sums)[N]) {
  __shared__ double warps[N][GROUP / 32];
#pragma unroll
  for (int k = 0; k < N; k++) {
    for (int by = 16; by > 0; by /= 2) sums[k] += __shfl_down_sync(~0u, sums[k], by);
    if (threadIdx.x % 32 == 0) warps[k][threadIdx.x / 32] = sums[k];
  }
  __syncthreads();
  if (threadIdx.x > 0) return;
#pragma unroll
  for (int k = 0; k < N; k++) {
    for (int warp = 1; warp < GROUP / 32; warp++) sums[k] += warps[k][warp];
  }
}

// True in the one thread that gets the grid's sums, after all the others have finished.
template <int N> __device__ bool sum_over_grid(double (&sums)[N], Scratch scratch) {
  __shared__ bool is_last;
  sum_over_group(sums);
  if (threadIdx.x == 0) {
    for (int k = 0; k < N; k++) scratch.partials[N * blockIdx.x + k] = sums[k];
    __threadfence();
    // The count wraps to zero, ready for the next launch.
    is_last = atomicInc(scratch.finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return false;
  for (int k = 0; k < N; k++) sums[k] = 0;
  for (int group = threadIdx.x; group < gridDim.x; group += GROUP) {
    for (int k = 0; k < N; k++) sums[k] += __ldcg(&scratch.partials[N * group + k]);
  }
  sum_over_group(sums);
  return threadIdx.x == 0;
}

__global__ void __launch_bounds__(GROUP, GROUPS_PER_UNIT)
    turn(int rows, const State *__restrict__ state, const double *__restrict__ inverse_diagonal,
         const double *__restrict__ r, double *__restrict__ p) {
  int i = blockIdx.x * GROUP + threadIdx.x;
  if (i < rows) p[i] = inverse_diagonal[i] * r[i] + state->beta * p[i];
}

__global__ void __launch_bounds__(GROUP, GROUPS_PER_UNIT)
    multiply(int rows, State *state, const int *__restrict__ starts, const int *__restrict__ columns,
             const double *__restrict__ values, const double *__restrict__ p, double *__restrict__ q,
             Scratch scratch) {
  double sums[1] = {};
  int stride = gridDim.x * GROUP;
  for (int row = blockIdx.x * GROUP + threadIdx.x; row < rows; row += stride) {
    double sum = 0;
    for (int at = starts[row], end = starts[row + 1]; at < end; at++) {
      sum += values[at] * p[columns[at]];
    }
    q[row] = sum;
    sums[0] += p[row] * sum;
  }
  if (sum_over_grid(sums, scratch)) state->p_dot_q = sums[0];
}

// The thread that gets the sums also judges the iteration, which saves a launch.
__global__ void __launch_bounds__(GROUP, GROUPS_PER_UNIT)
    step(int rows, State *state, double goal, const double *__restrict__ inverse_diagonal,
         const double *__restrict__ p, const double *__restrict__ q, double *__restrict__ x,
         double *__restrict__ r, Scratch scratch) {
  if (state->status != RUNNING) return;
  double alpha = state->r_dot_z / state->p_dot_q, sums[2] = {};
  int stride = gridDim.x * GROUP;
#pragma unroll 2
  for (int i = blockIdx.x * GROUP + threadIdx.x; i < rows; i += stride) {
    double residual = r[i] - alpha * q[i];
    x[i] += alpha * p[i];
    r[i] = residual;
    sums[0] += residual * residual;
    sums[1] += residual * residual * inverse_diagonal[i];
  }
  if (!sum_over_grid(sums, scratch)) return;
  state->iterations++;
  state->status = state->p_dot_q <= 0                    ? INDEFINITE
                  : sums[0] <= goal                      ? CONVERGED
                  : state->iterations == MOST_ITERATIONS ? EXHAUSTED
                                                         : RUNNING;
  state->beta = state->status == RUNNING ? sums[1] / state->r_dot_z : 0;
  state->r_dot_z = sums[1];
}

using Vector = std::vector<double>;

struct Matrix {
  int rows;
  std::vector<int> starts{0}, columns;
  Vector values, diagonal;

  explicit Matrix(int side) : rows(side * side), diagonal(rows, 4.0) {
    starts.reserve(rows + 1);
    columns.reserve(5 * size_t(rows));
    values.reserve(5 * size_t(rows));
    auto add = [&](int column, double value) { columns.push_back(column), values.push_back(value); };
    for (int row = 0; row < rows; row++) {
      int y = row / side, x = row % side;
      if (y > 0) add(row - side, -1);
      if (x > 0) add(row - 1, -1);
      add(row, 4);
      if (x + 1 < side) add(row + 1, -1);
      if (y + 1 < side) add(row + side, -1);
      starts.push_back(columns.size());
    }
  }

  double row_times(int row, const Vector &x) const {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    return sum;
  }
};

// As many groups as the device can hold at once.
template <typename Kernel> int resident_groups(const cudaDeviceProp &device, Kernel kernel) {
  int each;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, GROUP, 0));
  return each * device.multiProcessorCount;
}

Vector solve(const cudaDeviceProp &device, cudaStream_t stream, const Matrix &a, const Vector &b,
             int *iterations) {
  int rows = a.rows;
  State now{};
  double b_dot_b = 0;
  Vector inverses(rows);
  for (int i = 0; i < rows; i++) {
    inverses[i] = 1 / a.diagonal[i];
    b_dot_b += b[i] * b[i];
    now.r_dot_z += b[i] * b[i] * inverses[i];
  }
  double goal = b_dot_b * TOLERANCE * TOLERANCE;

  int *starts = uploaded(a.starts), *columns = uploaded(a.columns);
  double *values = uploaded(a.values), *inverse_diagonal = uploaded(inverses), *r = uploaded(b);
  double *x = zeroed<double>(rows), *p = zeroed<double>(rows), *q = zeroed<double>(rows);
  State *state = uploaded(std::vector{now});
  int multiplying = resident_groups(device, multiply), stepping = resident_groups(device, step);
  Scratch scratch{zeroed<double>(multiplying + 2 * stepping), zeroed<unsigned>(1)};

  cudaGraphExec_t batch = record(stream, [&] {
    for (int k = 0; k < BATCH; k++) {
      turn<<<(rows + GROUP - 1) / GROUP, GROUP, 0, stream>>>(rows, state, inverse_diagonal, r, p);
      multiply<<<multiplying, GROUP, 0, stream>>>(rows, state, starts, columns, values, p, q, scratch);
      step<<<stepping, GROUP, 0, stream>>>(rows, state, goal, inverse_diagonal, p, q, x, r, scratch);
    }
  });
  while (now.status == RUNNING) {
    check(cudaGraphLaunch(batch, stream));
    now = downloaded(state, 1)[0];
  }
  if (now.status != CONVERGED) fail("no convergence");
  *iterations = now.iterations;
  return downloaded(x, rows);
}

template <typename Found> double relative_distance(Found found, const Vector &expected) {
  double squares = 0, size = 0;
  for (size_t i = 0; i < expected.size(); i++) {
    double difference = found(i) - expected[i];
    squares += difference * difference;
    size += expected[i] * expected[i];
  }
  return sqrt(squares / size);
}

int main(int count, char **arguments) {
  int side = count == 3 ? atoi(arguments[2]) : 0;
  if (side < 1 || side > 20000) fail("give --size N, from 1 to 20000");
  Matrix a(side);
  Vector known(a.rows), b(a.rows);
  for (int i = 0; i < a.rows; i++) known[i] = i * 0.618034 - trunc(i * 0.618034) + 0.5;
  for (int i = 0; i < a.rows; i++) b[i] = a.row_times(i, known);

  cudaDeviceProp device;
  cudaStream_t stream = open_device(&device);
  int iterations;
  double start = seconds();
  Vector x = solve(device, stream, a, b, &iterations);
  printf("Solved: %d iterations in %.3f s\n", iterations, seconds() - start);

  double residual = relative_distance([&](int i) { return a.row_times(i, x); }, b);
  double error = relative_distance([&](int i) { return x[i]; }, known);
  printf("Residual, computed on the host: %.3e\n", residual);
  printf("Distance from the known solution: %.3e\n", error);
  if (!(residual <= 2 * TOLERANCE)) fail("the residual is too large");
}
