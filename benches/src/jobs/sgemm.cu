#include "../harness.cuh"

#include <cublas_v2.h>

inline void check(cublasStatus_t status, const char *call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::fprintf(stderr, "%s: %s\n", call, cublasGetStatusString(status));
  std::exit(EXIT_FAILURE);
}

void sgemm(const Plan &plan) {
  int n = plan.size;
  float *a = smalls(1, n * n), *b = smalls(2, n * n), *c = zeroed<float>(n * n);
  const float one = 1, zero = 0;
  // A new handle's math mode does not use TF32.
  cublasHandle_t cublas;
  CHECK(cublasCreate(&cublas));
  CHECK(cublasSetStream(cublas, plan.stream));
  double microseconds = time_launches(plan, [&](unsigned) {
    // cuBLAS goes by columns, so it is asked for the transpose.
    CHECK(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n));
  });
  CHECK(cublasDestroy(cublas));
  reply(microseconds, c, n * n);
}
