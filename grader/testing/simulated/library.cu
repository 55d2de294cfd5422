// Checks CUDA's maths library, which is long and intricate PTX, against the host's. It also prints,
// calls and switches, and then does lesson 01's job.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <vector>

#include "lesson.h"

constexpr int kFunctions = 16;
constexpr int kPoints = 200;

template <class Real>
__host__ __device__ __noinline__ Real function(int which, Real x) {
  switch (which) {
    case 0:
      return std::sin(x);
    case 1:
      return std::cos(x * Real{1e12f});
    case 2:
      return std::tan(x);
    case 3:
      return std::exp(x);
    case 4:
      return std::log(std::abs(x));
    case 5:
      return std::pow(std::abs(x), x);
    case 6:
      return std::erf(x);
    case 7:
      return std::atan2(x, Real{3});
    case 8:
      return std::cbrt(x);
    case 9:
      return std::fmod(x * 1024, Real{7});
    case 10:
      return std::tanh(x);
    case 11:
      return std::round(x);
    case 12:
      return std::hypot(x, Real{2});
    case 13:
      return std::asin(x / 16);
    case 14:
      return std::ldexp(x, -20);
    default:
      return std::expm1(x);
  }
}

template <class Real>
__host__ __device__ Real point(int index) {
  return static_cast<Real>(2 * index - kPoints + 1) / 16;
}

template <class Real>
__global__ void tabulate(Real* table) {
  table[blockIdx.x * kFunctions + threadIdx.x] = function(threadIdx.x, point<Real>(blockIdx.x));
}

template <class Real>
void compare(Real tolerance) {
  std::vector<Real> table(kPoints * kFunctions);
  Real* on_device = nullptr;
  cudaMalloc(&on_device, table.size() * sizeof(Real));
  tabulate<<<kPoints, kFunctions>>>(on_device);
  cudaMemcpy(table.data(), on_device, table.size() * sizeof(Real), cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  for (int at = 0; at < kPoints * kFunctions; ++at) {
    const Real expected = function(at % kFunctions, point<Real>(at / kFunctions));
    assert(std::abs(table[at] - expected) <= tolerance * std::abs(expected));
  }
}

__global__ void greet(const char* end) {
  printf("%s %3d %lld %.2f%%%s\n", "thread", threadIdx.x, -(1LL << 40), 0.5f, end ? end : "!");
}

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) return mix<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
  compare(1e-6f);
  compare(2e-15);
  greet<<<1, 2>>>(nullptr);
}
