// What the peers in C++ share: the twins of inputs.rs, threads.rs and batches.rs, and the structures
// of peers/library.rs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <thread>
#include <vector>

struct Request {
  unsigned device, size, launches;
  // With none, the job launches just once.
  unsigned batches;
};

// The output is from `malloc`.
struct Reply {
  double microseconds;
  void *output;
  size_t bytes;
};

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

// `batch` runs as many launches as it is told to, and returns the microseconds for each.
template <class Batch> double median_of_batches(const Request &request, Batch batch) {
  if (request.batches == 0) return batch(1);
  batch(request.launches);
  std::vector<double> times(request.batches);
  for (double &time : times) time = batch(request.launches);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
