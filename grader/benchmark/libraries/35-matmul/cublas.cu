#include <cublas_v2.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  if (args.k == 0) {
    cudaMemsetAsync(args.c, 0, sizeof(float) * args.m * args.n, stream);
    return;
  }
  static cublasHandle_t blas = nullptr;
  if (blas == nullptr) cublasCreate(&blas);
  cublasSetStream(blas, stream);
  // cuBLAS stores matrices by columns, so it is asked for the transpose of C. Its default math
  // mode does not use TF32.
  const float one = 1, zero = 0;
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, args.n, args.m, args.k, &one, args.b, args.n, args.a,
              args.k, &zero, args.c, args.n);
}
