// expect: too_slow
#include "lesson.h"

double gpu_seconds = 1e-3;

void solve(const Args& args, cudaStream_t) { scale(args, args.n); }
