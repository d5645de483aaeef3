#include "launch.cu"

void replay(const Plan &plan) {
  unsigned *slots = zeroed<unsigned>(plan.size);
  cudaGraph_t graph;
  CHECK(cudaStreamBeginCapture(plan.stream, cudaStreamCaptureModeGlobal));
  for (unsigned at = 0; at < plan.size; at++) mark_kernel<<<1, 1, 0, plan.stream>>>(slots, at);
  CHECK(cudaStreamEndCapture(plan.stream, &graph));
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  double microseconds =
      time_launches(plan, [&](unsigned) { CHECK(cudaGraphLaunch(executable, plan.stream)); });
  CHECK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphDestroy(graph));
  reply(microseconds, slots, plan.size);
}
