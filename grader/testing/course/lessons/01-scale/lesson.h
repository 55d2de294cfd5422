#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// A lesson for the host worker: `out[i] = a * x[i]`, in host code.
struct Args {
  const float* x;
  float* out;
  float a;
  std::size_t n;
};

void solve(const Args& args, cudaStream_t stream);

inline void scale(const Args& args, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) args.out[i] = args.a * args.x[i];
}
