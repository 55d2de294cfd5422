#include <cublas_v2.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  static cublasHandle_t blas = nullptr;
  if (blas == nullptr) cublasCreate(&blas);
  cublasSetStream(blas, stream);
  // cuBLAS stores matrices by columns, so it is asked for the transpose of C.
  const float one = 1, zero = 0;
  cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, args.n, args.m, args.k, &one, args.b, CUDA_R_16F,
               args.k, args.a, CUDA_R_16F, args.k, &zero, args.c, CUDA_R_32F, args.n,
               CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
