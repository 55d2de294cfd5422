#include "lesson.h"

constexpr int kInFlight = 16;
constexpr int kQuadsPerTurn = kInFlight * kThreads;

__device__ float calibrated(float raw, const Args& args) { return args.gain * raw + args.offset; }

__device__ float4 calibrated(float4 raw, const Args& args) {
  return {calibrated(raw.x, args), calibrated(raw.y, args), calibrated(raw.z, args),
          calibrated(raw.w, args)};
}

// Sixteen loads of 16 bytes from each thread put 64 KB in flight for each multiprocessor.
__global__ void calibrate(Args args) {
  const auto* in = reinterpret_cast<const float4*>(args.raw);
  auto* out = reinterpret_cast<float4*>(args.calibrated);
  const std::size_t quads = args.n / 4;

  for (std::size_t first = blockIdx.x * kQuadsPerTurn + threadIdx.x; first < quads;
       first += gridDim.x * kQuadsPerTurn) {
    float4 raw[kInFlight];
    for (int k = 0; k < kInFlight; ++k) {
      raw[k] = first + k * kThreads < quads ? in[first + k * kThreads] : float4{};
    }
    for (int k = 0; k < kInFlight; ++k) {
      if (first + k * kThreads < quads) out[first + k * kThreads] = calibrated(raw[k], args);
    }
  }

  const std::size_t spare = 4 * quads + blockIdx.x * kThreads + threadIdx.x;
  if (spare < args.n) args.calibrated[spare] = calibrated(args.raw[spare], args);
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  calibrate<<<multiprocessors, kThreads, 0, stream>>>(args);
}
