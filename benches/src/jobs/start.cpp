#include <cstdio>
#include <cstdlib>

#include <sycl/sycl.hpp>

constexpr unsigned COUNT = 1024;

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  unsigned *squares = sycl::malloc_shared<unsigned>(COUNT, queue);
  queue.parallel_for(COUNT, [=](sycl::id<1> i) { squares[i] = i[0] * i[0]; }).wait();
  for (unsigned at = 0; at < COUNT; at++) {
    if (squares[at] != at * at) return EXIT_FAILURE;
  }
  std::puts("right");
  sycl::free(squares, queue);
}
