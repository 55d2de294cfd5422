#include <cublas_v2.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  if (args.pulses == 0 || args.bins == 0) return;
  static cublasHandle_t blas = nullptr;
  if (blas == nullptr) cublasCreate(&blas);
  cublasSetStream(blas, stream);
  const float one = 1, zero = 0;
  cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, args.pulses, args.bins, &one, args.by_pulse,
              args.bins, &zero, args.by_bin, args.pulses, args.by_bin, args.pulses);
}
