// What both applications need: checked calls, device memory, graphs and a clock.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

[[noreturn]] inline void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

// Also makes the context, so that no solve's time includes it.
inline cudaStream_t open_device(cudaDeviceProp *device) {
  cudaStream_t stream;
  check(cudaGetDeviceProperties(device, 0));
  check(cudaStreamCreate(&stream));
  printf("Device: %s\n", device->name);
  return stream;
}

template <typename T> T *zeroed(size_t count) {
  T *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <typename T> T *uploaded(const std::vector<T> &data) {
  T *memory;
  check(cudaMalloc(&memory, data.size() * sizeof(T)));
  check(cudaMemcpy(memory, data.data(), data.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

template <typename T> std::vector<T> downloaded(const T *memory, size_t count) {
  std::vector<T> data(count);
  check(cudaMemcpy(data.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
  return data;
}

template <typename Launches> cudaGraphExec_t record(cudaStream_t stream, Launches launches) {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launches();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph, 0));
  return ready;
}

inline double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}
