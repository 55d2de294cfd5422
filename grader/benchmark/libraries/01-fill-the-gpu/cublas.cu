#include <cublas_v2.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  static cublasHandle_t blas = nullptr;
  if (blas == nullptr) cublasCreate(&blas);
  cublasSetStream(blas, stream);
  cudaMemcpyAsync(args.out, args.y, args.n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
  cublasSaxpy(blas, args.n, &args.a, args.x, 1, args.out, 1);
}
