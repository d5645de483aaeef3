// What the CUDA jobs share: the twins of inputs.rs, threads.rs and timing.rs, and the reply to
// peer.rs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include <cuda_runtime.h>

#define CHECK(call) check((call), #call)

inline void check(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

// `Request` in peer.rs.
struct Request {
  unsigned device, size, launches;
  // With none, the job launches just once.
  unsigned batches;
};

struct Plan : Request {
  cudaStream_t stream;
};

// `Reply` in peer.rs. The output is from `malloc`.
struct Reply {
  double microseconds;
  void *output;
  size_t bytes;
};

// Each job is a library of its own, with its own copy of these.
static Reply last_reply;
static std::vector<void *> device_arrays;

inline unsigned compute_units(const Plan &plan) {
  int units;
  CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, plan.device));
  return units;
}

inline unsigned groups_covering(unsigned size, unsigned group) {
  return (size + group - 1) / group;
}

inline unsigned hash(unsigned seed, unsigned at) {
  unsigned mixed = (at + (seed << 28)) * 0x9e3779b1u;
  mixed = (mixed ^ (mixed >> 15)) * 0x85ebca6bu;
  return (mixed ^ (mixed >> 13)) * 0xc2b2ae35u;
}

inline float small(unsigned seed, unsigned at) { return float(hash(seed, at) >> 28) - 8.0f; }

inline float unit(unsigned seed, unsigned at) { return float(hash(seed, at) >> 8) / (1 << 24); }

// An array on the device, which is freed when the job returns.
template <class T> T *zeroed(unsigned length) {
  T *array;
  CHECK(cudaMalloc(&array, length * sizeof(T)));
  device_arrays.push_back(array);
  CHECK(cudaMemset(array, 0, length * sizeof(T)));
  return array;
}

// `element` at each position, in pageable host memory.
template <class T, class Element> std::unique_ptr<T[]> tabulate(unsigned length, Element element) {
  std::unique_ptr<T[]> host(new T[length]);
  unsigned step = groups_covering(length, std::max(1u, std::thread::hardware_concurrency()));
  std::vector<std::thread> threads;
  for (unsigned first = 0; first < length; first += step) {
    threads.emplace_back([=, elements = host.get(), end = std::min(length, first + step)] {
      for (unsigned at = first; at < end; at++) elements[at] = element(at);
    });
  }
  for (std::thread &thread : threads) thread.join();
  return host;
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
  if (plan.batches == 0) return batch(1);
  batch(plan.launches);
  std::vector<double> times(plan.batches);
  for (double &time : times) time = batch(plan.launches);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// Hands over the time, and the output for the Rust side to check, from the device or the host.
template <class T> void reply(double microseconds, const T *output, unsigned length) {
  size_t bytes = length * sizeof(T);
  last_reply = {microseconds, std::malloc(bytes), bytes};
  if (!last_reply.output) check(cudaErrorMemoryAllocation, "malloc");
  CHECK(cudaMemcpy(last_reply.output, output, bytes, cudaMemcpyDefault));
}

// peer.rs defines this as the job's name.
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
