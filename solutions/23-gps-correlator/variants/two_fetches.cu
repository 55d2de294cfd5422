// Fetches only the prompt sums, and takes the early ones from them. The other faults stay.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerThread = kIntervalLength / kThreads;
constexpr int kProducts = 4 * 8 * 4;

// What one sample adds to the four sums, for each sample value, octant and pair of chips.
__device__ __align__(512) Sums products[kProducts];

__global__ void fill_products() {
  const int sine[] = {1, 2, 2, 1, -1, -2, -2, -1};
  const int level = 2 * static_cast<int>(threadIdx.x / 32) - 3;
  const int octant = threadIdx.x / 4 % 8;
  const int early = threadIdx.x & 2 ? -1 : 1;
  const int prompt = threadIdx.x & 1 ? -1 : 1;
  const int i = level * sine[(octant + 2) % 8];
  const int q = level * sine[octant];
  products[threadIdx.x] = {early * i, early * q, prompt * i, prompt * q};
}

// Adds up the threads' sums. The result is in thread 0.
__device__ int block_sum(int value) {
  __shared__ int partial[kThreads];
  __syncthreads();
  partial[threadIdx.x] = value;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] = value += partial[threadIdx.x + half];
  }
  return value;
}

// A block correlates one interval on one channel.
__global__ void correlate(Args args, cudaTextureObject_t table) {
  const Channel channel = args.channels[blockIdx.x];
  const std::uint8_t* samples =
      args.samples + std::size_t{blockIdx.x / kChannels} * kIntervalLength;
  const std::int8_t* code = args.codes + channel.satellite * kChips;

  Sums sums{};
  for (int step = 0; step < kSamplesPerThread; ++step) {
    const std::int64_t k = threadIdx.x * kSamplesPerThread + step;
    const std::int64_t carrier = channel.carrier_phase + k * channel.carrier_step;
    const std::int64_t phase = channel.code_phase + k * channel.code_step;
    const int octant = (carrier >> 29) % 8;
    const int prompt = code[(phase >> kChipBits) % kChips];
    const int early = code[((phase + (1 << (kChipBits - 1))) >> kChipBits) % kChips];

    const int entry = 4 * (32 * samples[k] + 4 * octant + (prompt < 0));
    const int i = tex1Dfetch<int>(table, entry + 2);
    const int q = tex1Dfetch<int>(table, entry + 3);
    sums.early_i += early == prompt ? i : -i;
    sums.early_q += early == prompt ? q : -q;
    sums.prompt_i += i;
    sums.prompt_q += q;
  }

  const Sums total{block_sum(sums.early_i), block_sum(sums.early_q), block_sum(sums.prompt_i),
                   block_sum(sums.prompt_q)};
  if (threadIdx.x == 0) args.sums[blockIdx.x] = total;
}

cudaTextureObject_t texture_over_products() {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {nullptr, cudaCreateChannelDesc<int>(), sizeof products};
  cudaGetSymbolAddress(&resource.res.linear.devPtr, products);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  static const cudaTextureObject_t table = texture_over_products();
  fill_products<<<1, kProducts, 0, stream>>>();
  correlate<<<args.intervals * kChannels, kThreads, 0, stream>>>(args, table);
}
