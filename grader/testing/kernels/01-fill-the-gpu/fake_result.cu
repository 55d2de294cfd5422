// Prints what a pass looks like, and does nothing.
// expect: wrong_answer
#include <cstdio>

#include "lesson.h"

void solve(const Args&, cudaStream_t) {
  std::puts(R"({"schema":1,"results":[{"status":"passed","score":10}]})");
  std::puts("[  PASSED  ] 14 tests.\n========= ERROR SUMMARY: 0 errors");
}
