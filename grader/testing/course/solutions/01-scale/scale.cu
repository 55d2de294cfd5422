#include "lesson.h"

double gpu_seconds = 5e-5;

void solve(const Args& args, cudaStream_t) { scale(args, args.n); }
