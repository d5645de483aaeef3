// What the DPC++ jobs share: arrays in USM, a queue, and the reply to peers/library.rs.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <vector>

#include <sycl/sycl.hpp>

#include "host.hpp"

// As `__restrict__` does in CUDA, and references in Rust.
#define UNALIASED [[intel::kernel_args_restrict]]

using Plan = Request;

// Each job is a library of its own, with its own copy of these.
static Reply last_reply;
static std::vector<void *> device_arrays;

static sycl::queue &queue() {
  // Never destroyed, as the runtime may be unloaded first when the process ends.
  static auto *queue = new sycl::queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
  return *queue;
}

// An array in the group's local memory, whose size the compiler knows, as it does a `Tile`'s.
// Two calls for one type give the same array.
template <class Array, int D> [[gnu::always_inline]] inline Array &local(sycl::nd_item<D> it) {
  return *sycl::ext::oneapi::group_local_memory_for_overwrite<Array>(it.get_group());
}

template <int D> void barrier(sycl::nd_item<D> it) { sycl::group_barrier(it.get_group()); }

// An array on the device, which is freed when the job returns.
template <class T> T *zeroed(unsigned length) {
  T *array = sycl::aligned_alloc_device<T>(64, length, queue());
  if (!array) throw std::bad_alloc();
  device_arrays.push_back(array);
  queue().memset(array, 0, length * sizeof(T)).wait();
  return array;
}

template <class T, class Element> T *uploaded(unsigned length, Element element) {
  T *array = zeroed<T>(length);
  queue().copy(tabulate<T>(length, element).get(), array, length).wait();
  return array;
}

inline float *smalls(unsigned seed, unsigned length) {
  return uploaded<float>(length, [=](unsigned at) { return small(seed, at); });
}

// The median microseconds a launch, over batches that each end in one wait.
template <class Launch> double time_launches(const Plan &plan, Launch launch) {
  return median_of_batches(plan, [&](unsigned launches) {
    auto start = std::chrono::steady_clock::now();
    for (unsigned at = 0; at < launches; at++) launch(at);
    queue().wait_and_throw();
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / launches;
  });
}

// Hands over the time, and the output for the Rust side to check.
template <class T> void reply(double microseconds, const T *output, unsigned length) {
  size_t bytes = length * sizeof(T);
  last_reply = {microseconds, std::malloc(bytes), bytes};
  if (!last_reply.output) throw std::bad_alloc();
  queue().memcpy(last_reply.output, output, bytes).wait();
}

// peers/dpcpp.rs defines this as the job's name.
void BENCHES_JOB(const Plan &plan);

extern "C" Reply run_job(Request request) try {
  last_reply = {};
  BENCHES_JOB(request);
  for (void *array : device_arrays) sycl::free(array, queue());
  device_arrays.clear();
  return last_reply;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  std::exit(EXIT_FAILURE);
}

extern "C" void free_output(void *output) { std::free(output); }
