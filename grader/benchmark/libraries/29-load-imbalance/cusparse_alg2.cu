#include "spmv.h"

void solve(const Args& args, cudaStream_t stream) { spmv(args, CUSPARSE_SPMV_CSR_ALG2, stream); }
