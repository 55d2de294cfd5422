// Keeps one arithmetic unit as busy as it can be: independent multiply-adds, and no memory traffic.

#include <cuda_runtime.h>

#include "ceilings.h"

constexpr int kChains = 8;
constexpr unsigned kTwoOnes = 0x3c003c00;  // In half precision.

__device__ double sink;

template <class T, bool packed = false>
__global__ void multiply_add(T one) {
  T values[kChains];
  for (int c = 0; c < kChains; ++c) values[c] = one * (threadIdx.x + c) / kThreads;
#pragma unroll 64
  for (int step = 0; step < kInstructionsPerThread / kChains; ++step) {
    for (T& value : values) {
      if constexpr (packed) {
        value = __dp4a(value, one, value);
      } else {
        value = value * value - one;
      }
    }
  }
  T sum = 0;
  for (const T value : values) sum += value;
  if (sum == 12345 * one) sink = sum;  // Keeps the work alive.
}

// Adds 16 terms in half precision to 16 by 8 sums in float. Turing takes 8 terms at a time.
__device__ void add_product(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#endif
}

__global__ void multiply_matrices(unsigned one) {
  const unsigned factors = one * kTwoOnes + threadIdx.x;
  const unsigned a[4] = {factors, factors + 1, factors + 2, factors + 3};
  const unsigned b[2] = {factors + 4, factors + 5};
  float sums[kChains][4];
  for (int c = 0; c < kChains; ++c) {
    for (int i = 0; i < 4; ++i) sums[c][i] = one * (4 * c + i);
  }
#pragma unroll 16
  for (int step = 0; step < kMmaProductsPerWarp / kChains; ++step) {
    for (auto& chain : sums) add_product(chain, a, b);
  }
  float sum = 0;
  for (const auto& chain : sums) sum += chain[0] + chain[1] + chain[2] + chain[3];
  if (sum == 12345 * one) sink = sum;  // Keeps the work alive.
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)

// The left factor is in registers, so that the right one needs only half of shared memory's speed.
__global__ void multiply_in_warpgroups([[maybe_unused]] unsigned one) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  constexpr int kWords = 64 * 32;  // 64 rows of 128 bytes.
  constexpr int kProductsInGroup = 16;
  __shared__ __align__(1024) unsigned tile[kWords];
  const unsigned a = one * kTwoOnes + threadIdx.x;
  for (int i = threadIdx.x; i < kWords; i += kThreads) tile[i] = a;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();

  // The descriptor of a tile with the swizzle of 128 bytes, as in lesson 38.
  const unsigned long long b =
      (__cvta_generic_to_shared(tile) & 0x3ffff) / 16 | 1ull << 16 | 64ull << 32 | 1ull << 62;
  float sums[32] = {};
#pragma unroll 1
  for (int group = 0; group < kWgmmaProductsPerWarpgroup / kProductsInGroup; ++group) {
    asm volatile("wgmma.fence.sync.aligned;" : SUMS_16(0), SUMS_16(16));
#pragma unroll
    for (int i = 0; i < kProductsInGroup; ++i) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
          "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
          "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
          "{%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
          : SUMS_16(0), SUMS_16(16)
          : "r"(a), "r"(a + 1), "r"(a + 2), "r"(a + 3), "l"(b));
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : SUMS_16(0), SUMS_16(16));
  }
  if (sums[0] == 12345 * one) sink = sums[0];  // Keeps the work alive.
#else
  __trap();
#endif
}

void solve(const Args& args, cudaStream_t stream) {
  const auto launch = [&](auto kernel) { kernel<<<args.blocks, kThreads, 0, stream>>>(args.one); };
  if (args.unit == Unit::fp32) launch(multiply_add<float>);
  if (args.unit == Unit::fp64) launch(multiply_add<double>);
  if (args.unit == Unit::int32) launch(multiply_add<unsigned>);
  if (args.unit == Unit::dp4a) launch(multiply_add<unsigned, true>);
  if (args.unit == Unit::mma) launch(multiply_matrices);
  if (args.unit == Unit::wgmma) launch(multiply_in_warpgroups);
}
