// A last state is the sum of sample[k] * pole^(63 - k). For all bursts and resonators, that is a
// matrix product, so the tensor cores can do the multiply-adds.
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kBlocksPerMultiprocessor = 2;
constexpr int kBurstsPerLane = 8;
constexpr int kBurstsPerWarp = 8 * kBurstsPerLane;
constexpr int kBurstsPerBlock = kThreads / 32 * kBurstsPerWarp;
constexpr int kColumns = 2 * kResonators;  // The real and the imaginary part of each state.
constexpr int kSteps = kBurstLength / 8;   // A step takes eight samples.

// Samples k and k + 4 of one burst, or their weights in one column.
struct Operand {
  half2 values[2];
};

// A half has too few digits, so each weight is the sum of two.
struct alignas(16) Weights {
  Operand high, low;
};

// The same sample of a lane's bursts, two in each word.
struct alignas(2 * kBurstsPerLane) Samples {
  unsigned pairs[kBurstsPerLane / 2];
};

// Adds eight samples of 16 bursts to the states of four resonators. With k = l % 4, lane l gives
// samples of bursts l / 4 and l / 4 + 8, and weights of column l / 4. It holds the state of
// resonator l % 4: in x and y for the first burst, and in z and w for the second.
__device__ void accumulate(float4& states, Operand first, Operand second, Operand weights) {
  const auto bits = [](half2 pair) { return reinterpret_cast<unsigned&>(pair); };
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(states.x), "+f"(states.y), "+f"(states.z), "+f"(states.w)
      : "r"(bits(first.values[0])), "r"(bits(second.values[0])), "r"(bits(first.values[1])),
        "r"(bits(second.values[1])), "r"(bits(weights.values[0])), "r"(bits(weights.values[1])));
#else
  // Turing's instruction takes four samples.
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(states.x), "+f"(states.y), "+f"(states.z), "+f"(states.w)
        : "r"(bits(first.values[i])), "r"(bits(second.values[i])), "r"(bits(weights.values[i])));
  }
#endif
}

// With 0x64 as its upper byte, a half is 1024 plus its lower byte, so this needs no conversion.
__device__ half2 to_halves(const Samples& samples, int b) {
  unsigned biased = __byte_perm(samples.pairs[b / 2] ^ 0x80808080, 0x64, b % 2 ? 0x4342 : 0x4140);
  return reinterpret_cast<half2&>(biased) - __float2half2_rn(1024 + 128);
}

// Only where n is a multiple of kBurstsPerLane is every row aligned for a wide load.
template <bool kAligned>
__device__ Samples load(const char2* samples, int available) {
  Samples loaded = {};
  if constexpr (kAligned) {
    if (available > 0) loaded = *reinterpret_cast<const Samples*>(samples);
  } else {
    for (int b = 0; b < kBurstsPerLane; ++b) {
      const unsigned sample =
          b < available ? reinterpret_cast<const std::uint16_t*>(samples)[b] : 0;
      loaded.pairs[b / 2] |= sample << 16 * (b % 2);
    }
  }
  return loaded;
}

// Sample k's share of a state is sample * pole^(63 - k). The real part of that is the dot product
// of the sample with the power's conjugate, and the imaginary part with i times the conjugate.
__device__ void fill_column(Weights (&weights)[kSteps][kColumns][4], int column, float2 pole) {
  float2 w = column % 2 == 0 ? float2{1, 0} : float2{0, 1};
#pragma unroll 8
  for (int k = kBurstLength - 1; k >= 0; --k) {
    Weights& entry = weights[k / 8][column][k % 4];
    const half2 high = __float22half2_rn(w);
    entry.high.values[k / 4 % 2] = high;
    entry.low.values[k / 4 % 2] =
        __floats2half2_rn(w.x - __low2float(high), w.y - __high2float(high));
    w = {w.x * pole.x + w.y * pole.y, w.y * pole.x - w.x * pole.y};
  }
}

// Each block calculates the weights once, and then takes many bursts.
template <bool kAligned>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    detect_tones(const __grid_constant__ Args args) {
  __shared__ Weights weights[kSteps][kColumns][4];
  if (threadIdx.x < kColumns) fill_column(weights, threadIdx.x, args.poles[threadIdx.x / 2]);
  __syncthreads();

  const int n = args.n;
  const int lane = threadIdx.x % 32;
  int start = blockIdx.x * kBurstsPerBlock + threadIdx.x / 32 * kBurstsPerWarp;
  for (; start < n; start += gridDim.x * kBurstsPerBlock) {
    const int first = start + lane / 4 * kBurstsPerLane;
    Samples samples[2 * kSteps];
#pragma unroll
    for (int row = 0; row < 2 * kSteps; ++row)
      samples[row] = load<kAligned>(args.samples + ((4 * row + lane % 4) * n + first), n - first);

    float4 states[kBurstsPerLane / 2][kColumns / 8] = {};
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      Operand bursts[kBurstsPerLane];
      for (int b = 0; b < kBurstsPerLane; ++b)
        bursts[b] = {to_halves(samples[2 * step], b), to_halves(samples[2 * step + 1], b)};
      for (int group = 0; group < kColumns / 8; ++group) {
        const Weights w = weights[step][8 * group + lane / 4][lane % 4];
        for (int b = 0; b < kBurstsPerLane; b += 2) {
          accumulate(states[b / 2][group], bursts[b], bursts[b + 1], w.high);
          accumulate(states[b / 2][group], bursts[b], bursts[b + 1], w.low);
        }
      }
    }

    // Four neighbouring lanes share the resonators of a burst.
#pragma unroll
    for (int b = 0; b < kBurstsPerLane; ++b) {
      float loudest = 0;
      for (const float4 s : states[b / 2])
        loudest = fmaxf(loudest, b % 2 == 0 ? s.x * s.x + s.y * s.y : s.z * s.z + s.w * s.w);
      loudest = fmaxf(loudest, __shfl_xor_sync(0xffffffff, loudest, 1));
      loudest = fmaxf(loudest, __shfl_xor_sync(0xffffffff, loudest, 2));
      if (lane % 4 == b % 4 && first + b < n) args.loudest[first + b] = loudest;
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = std::min<int>((args.n + kBurstsPerBlock - 1) / kBurstsPerBlock,
                                   kBlocksPerMultiprocessor * multiprocessors);
  const auto kernel = args.n % kBurstsPerLane == 0 ? detect_tones<true> : detect_tones<false>;
  kernel<<<blocks, kThreads, 0, stream>>>(args);
}
