// Each thread works out its own first phases. The small batches and the texture stay.
// expect: too_slow
#include <algorithm>

#include "lesson.h"

constexpr int kBatch = 100;  // Intervals that are processed at a time.
constexpr int kThreads = 256;
constexpr int kSamplesPerThread = kIntervalLength / kThreads;
constexpr int kProducts = 4 * 8 * 4;
constexpr std::uint32_t kChip = 1 << kChipBits;
constexpr std::uint64_t kCodePeriod = std::uint64_t{kChips} * kChip;

// A channel's oscillators at a thread's first sample.
struct Phases {
  std::uint32_t code;
  std::uint32_t carrier;
};

// Some intervals in device memory.
struct Batch {
  std::uint32_t* words;
  std::int8_t* codes;
  Channel* channels;
  Sums* sums;
};

// What one sample adds to the four sums, for each value of its bits, octant and pair of chips.
__global__ void fill_products(Sums* products) {
  const int sine[] = {1, 2, 2, 1, -1, -2, -2, -1};
  const int levels[] = {1, 3, -1, -3};
  const int level = levels[threadIdx.x / 32];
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

__device__ int wrap(int chip) { return chip < kChips ? chip : chip - kChips; }

__device__ Phases phases_at(const Channel& channel, std::uint32_t k) {
  const std::uint64_t code = channel.code_phase + std::uint64_t{k} * channel.code_step;
  return {static_cast<std::uint32_t>(code % kCodePeriod),
          channel.carrier_phase + k * channel.carrier_step};
}

// A block correlates one interval on one channel.
__global__ void correlate(Batch batch, cudaTextureObject_t table) {
  const Channel channel = batch.channels[blockIdx.x];
  const std::uint32_t* words = batch.words + blockIdx.x / kChannels * kIntervalWords;
  const std::int8_t* code = batch.codes + channel.satellite * kChips;
  const Phases start = phases_at(channel, threadIdx.x * kSamplesPerThread);
  const int first_chip = start.code / kChip;

  Sums sums{};
  for (int step = 0; step < kSamplesPerThread; ++step) {
    const int k = threadIdx.x * kSamplesPerThread + step;
    const int bits = words[k / kSamplesPerWord] >> 2 * (k % kSamplesPerWord) & 3;
    const int octant = (start.carrier + step * channel.carrier_step) >> 29;
    const std::uint32_t phase = start.code % kChip + step * channel.code_step;
    const int prompt = code[wrap(first_chip + phase / kChip)];
    const int early = code[wrap(first_chip + (phase + kChip / 2) / kChip)];

    const int entry = 4 * (32 * bits + 4 * octant + 2 * (early < 0) + (prompt < 0));
    sums.early_i += tex1Dfetch<int>(table, entry);
    sums.early_q += tex1Dfetch<int>(table, entry + 1);
    sums.prompt_i += tex1Dfetch<int>(table, entry + 2);
    sums.prompt_q += tex1Dfetch<int>(table, entry + 3);
  }

  const Sums total{block_sum(sums.early_i), block_sum(sums.early_q), block_sum(sums.prompt_i),
                   block_sum(sums.prompt_q)};
  if (threadIdx.x == 0) batch.sums[blockIdx.x] = total;
}

template <class T>
T* allocate(std::size_t count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  return buffer;
}

template <class T>
void copy(T* to, const T* from, std::size_t count, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream);
}

cudaTextureObject_t make_product_table(cudaStream_t stream) {
  Sums* products = allocate<Sums>(kProducts);
  fill_products<<<1, kProducts, 0, stream>>>(products);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {products, cudaCreateChannelDesc<int>(), kProducts * sizeof(Sums)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

void solve(const Args& args, cudaStream_t stream) {
  static const cudaTextureObject_t table = make_product_table(stream);
  static const Batch batch{.words = allocate<std::uint32_t>(kBatch * kIntervalWords),
                           .codes = allocate<std::int8_t>(kSatellites * kChips),
                           .channels = allocate<Channel>(kBatch * kChannels),
                           .sums = allocate<Sums>(kBatch * kChannels)};

  copy(batch.codes, args.codes, kSatellites * kChips, stream);
  for (int first = 0; first < args.intervals; first += kBatch) {
    const int count = std::min(kBatch, args.intervals - first);
    copy(batch.words, args.recording + first * kIntervalWords, count * kIntervalWords, stream);
    copy(batch.channels, args.channels + first * kChannels, count * kChannels, stream);
    correlate<<<count * kChannels, kThreads, 0, stream>>>(batch, table);
    copy(args.sums + first * kChannels, batch.sums, count * kChannels, stream);
    cudaStreamSynchronize(stream);
  }
}
