// Runs the CUDA version of one job. The jobs are included, as nvcc takes seconds over each file.

#include <map>
#include <string>

#include "jobs/dot.cu"
#include "jobs/launch.cu"
#include "jobs/launch_wait.cu"
#include "jobs/mandelbrot.cu"
#include "jobs/matmul.cu"
#include "jobs/nbody.cu"
#include "jobs/triad.cu"

int main(int count, char **arguments) {
  const std::map<std::string, void (*)(const Plan &)> jobs = {
      {"dot", dot},       {"launch", launch}, {"launch_wait", launch_wait},
      {"matmul", matmul}, {"nbody", nbody},   {"mandelbrot", mandelbrot},
      {"triad", triad},
  };
  if (count != 6 || !jobs.count(arguments[1])) {
    std::fprintf(stderr, "usage: peer JOB DEVICE SIZE LAUNCHES BATCHES\n");
    return EXIT_FAILURE;
  }
  auto number = [&](int at) { return unsigned(std::stoul(arguments[at])); };
  Plan plan = {int(number(2)), number(3), number(4), number(5), nullptr};
  CHECK(cudaSetDevice(plan.device));
  CHECK(cudaStreamCreateWithFlags(&plan.stream, cudaStreamNonBlocking));
  jobs.at(arguments[1])(plan);
}
