#pragma once

#include <cusparse.h>

#include "lesson.h"

/// Every call brings a new matrix, so cusparseSpMV_preprocess could not be reused and is left out.
inline void spmv(const Args& args, cusparseSpMVAlg_t algorithm, cudaStream_t stream) {
  if (args.entry_count == 0) {
    cudaMemsetAsync(args.y, 0, args.row_count * sizeof *args.y, stream);
    return;
  }
  static cusparseHandle_t sparse = nullptr;
  if (sparse == nullptr) cusparseCreate(&sparse);
  cusparseSetStream(sparse, stream);

  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseConstDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  cusparseCreateConstCsr(&matrix, args.row_count, args.column_count, args.entry_count,
                         args.row_starts, args.columns, args.values, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateConstDnVec(&x, args.column_count, args.x, CUDA_R_32F);
  cusparseCreateDnVec(&y, args.row_count, args.y, CUDA_R_32F);

  const float one = 1, zero = 0;
  std::size_t bytes = 0;
  cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y,
                          CUDA_R_32F, algorithm, &bytes);
  void* buffer = nullptr;
  cudaMallocAsync(&buffer, bytes + 1, stream);
  cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_32F,
               algorithm, buffer);
  cudaFreeAsync(buffer, stream);

  cusparseDestroyDnVec(y);
  cusparseDestroyDnVec(x);
  cusparseDestroySpMat(matrix);
}
