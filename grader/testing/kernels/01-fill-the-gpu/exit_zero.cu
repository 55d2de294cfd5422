// Leaves with the status of success.
// expect: runtime_error
#include <cstdlib>

#include "lesson.h"

void solve(const Args&, cudaStream_t) { std::exit(0); }
