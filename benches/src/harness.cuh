// What the CUDA jobs share: arrays on the device, a stream, and the reply to peers/library.rs.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include <cuda_runtime.h>

#include "host.hpp"

#define CHECK(call) check((call), #call)

inline void check(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

struct Plan : Request {
  cudaStream_t stream;
};

// Each job is a library of its own, with its own copy of these.
static Reply last_reply;
static std::vector<void *> device_arrays;

inline unsigned compute_units(const Plan &plan) {
  int units;
  CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, plan.device));
  return units;
}

// An array on the device, which is freed when the job returns.
template <class T> T *zeroed(unsigned length) {
  T *array;
  CHECK(cudaMalloc(&array, length * sizeof(T)));
  device_arrays.push_back(array);
  CHECK(cudaMemset(array, 0, length * sizeof(T)));
  return array;
}

template <class T, class Element> T *uploaded(unsigned length, Element element) {
  std::unique_ptr<T[]> host = tabulate<T>(length, element);
  T *array = zeroed<T>(length);
  CHECK(cudaMemcpy(array, host.get(), length * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

inline float *smalls(unsigned seed, unsigned length) {
  return uploaded<float>(length, [=](unsigned at) { return small(seed, at); });
}

// The median microseconds a launch, over batches that each end in one wait.
template <class Launch> double time_launches(const Plan &plan, Launch launch) {
  auto batch = [&](unsigned launches) {
    auto start = std::chrono::steady_clock::now();
    for (unsigned at = 0; at < launches; at++) launch(at);
    CHECK(cudaStreamSynchronize(plan.stream));
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    CHECK(cudaGetLastError());
    return taken.count() / launches;
  };
  // A non-blocking stream does not wait for the uploads by itself.
  CHECK(cudaDeviceSynchronize());
  return median_of_batches(plan, batch);
}

// Hands over the time, and the output for the Rust side to check, from the device or the host.
template <class T> void reply(double microseconds, const T *output, unsigned length) {
  size_t bytes = length * sizeof(T);
  last_reply = {microseconds, std::malloc(bytes), bytes};
  if (!last_reply.output) check(cudaErrorMemoryAllocation, "malloc");
  CHECK(cudaMemcpy(last_reply.output, output, bytes, cudaMemcpyDefault));
}

// peers/nvcc.rs defines this as the job's name.
void BENCHES_JOB(const Plan &plan);

extern "C" Reply run_job(Request request) {
  Plan plan = {request, nullptr};
  CHECK(cudaSetDevice(plan.device));
  CHECK(cudaStreamCreateWithFlags(&plan.stream, cudaStreamNonBlocking));
  last_reply = {};
  BENCHES_JOB(plan);
  CHECK(cudaStreamDestroy(plan.stream));
  for (void *array : device_arrays) CHECK(cudaFree(array));
  device_arrays.clear();
  return last_reply;
}

extern "C" void free_output(void *output) { std::free(output); }
