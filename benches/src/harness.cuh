// What the CUDA jobs share: the twins of inputs.rs and timing.rs, and the reply to peer.rs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cuda_runtime.h>

#define CHECK(call) check((call), #call)

inline void check(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

struct Plan {
  int device;
  unsigned size, launches, batches;
  cudaStream_t stream;
};

inline unsigned groups_covering(unsigned size, unsigned group) {
  return (size + group - 1) / group;
}

inline unsigned hash(unsigned seed, unsigned at) {
  unsigned mixed = (at + (seed << 28)) * 0x9e3779b1u;
  return (mixed ^ (mixed >> 15)) * 0x85ebca6bu;
}

inline float small(unsigned seed, unsigned at) { return float(hash(seed, at) >> 28) - 8.0f; }

inline float unit(unsigned seed, unsigned at) { return float(hash(seed, at) >> 8) / (1 << 24); }

// A process runs one job, so its exit frees these arrays.
template <class T> T *zeroed(unsigned length) {
  T *array;
  CHECK(cudaMalloc(&array, length * sizeof(T)));
  CHECK(cudaMemset(array, 0, length * sizeof(T)));
  return array;
}

template <class T, class Element> T *uploaded(unsigned length, Element element) {
  std::vector<T> host(length);
  for (unsigned at = 0; at < length; at++) host[at] = element(at);
  T *array = zeroed<T>(length);
  CHECK(cudaMemcpy(array, host.data(), length * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

inline float *smalls(unsigned seed, unsigned length) {
  return uploaded<float>(length, [=](unsigned at) { return small(seed, at); });
}

// The median microseconds a launch, over batches that each end in one wait.
template <class Launch> double time_launches(const Plan &plan, Launch launch) {
  auto batch = [&] {
    auto start = std::chrono::steady_clock::now();
    for (unsigned at = 0; at < plan.launches; at++) launch(at);
    CHECK(cudaStreamSynchronize(plan.stream));
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    CHECK(cudaGetLastError());
    return taken.count() / plan.launches;
  };
  // A non-blocking stream does not wait for the uploads by itself.
  CHECK(cudaDeviceSynchronize());
  batch();
  std::vector<double> times(plan.batches);
  std::generate(times.begin(), times.end(), batch);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// Writes the time and then the output, as raw bytes, for the Rust side to check.
template <class T> void reply(double microseconds, const T *output, unsigned length) {
  std::vector<T> host(length);
  CHECK(cudaMemcpy(host.data(), output, length * sizeof(T), cudaMemcpyDeviceToHost));
  std::fwrite(&microseconds, sizeof microseconds, 1, stdout);
  std::fwrite(host.data(), sizeof(T), length, stdout);
}
