// Follows a device pointer on the host.
// expect: runtime_error

#include "lesson.h"

void solve(const Args& args, cudaStream_t) { args.out[0] = args.a; }
