// Copies the packed words, and the kernel unpacks them. The small batches and the texture stay.
// expect: too_slow
#include <algorithm>

#include "lesson.h"

constexpr int kBatch = 100;  // Intervals that are processed at a time.
constexpr int kThreads = 256;
constexpr int kSamplesPerThread = kIntervalLength / kThreads;
constexpr int kProducts = 4 * 8 * 4;

// Some intervals in device memory, packed as the radio wrote them.
struct Batch {
  std::uint32_t* words;
  std::int8_t* codes;
  Channel* channels;
  Sums* sums;
};

// What one sample adds to the four sums, for each sample value, octant and pair of chips.
__global__ void fill_products(Sums* products) {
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

// The level of sample `k`, from its sign and its magnitude.
__device__ int level_of(const std::uint32_t* words, unsigned k) {
  const unsigned bits = words[k / kSamplesPerWord] >> 2 * (k % kSamplesPerWord);
  const int magnitude = bits & 1 ? 3 : 1;
  return bits & 2 ? -magnitude : magnitude;
}

// A block correlates one interval on one channel.
__global__ void correlate(Batch batch, cudaTextureObject_t table) {
  const Channel channel = batch.channels[blockIdx.x];
  const std::uint32_t* words = batch.words + blockIdx.x / kChannels * kIntervalWords;
  const std::int8_t* code = batch.codes + channel.satellite * kChips;

  Sums sums{};
  for (int step = 0; step < kSamplesPerThread; ++step) {
    const std::int64_t k = threadIdx.x * kSamplesPerThread + step;
    const std::int64_t carrier = channel.carrier_phase + k * channel.carrier_step;
    const std::int64_t phase = channel.code_phase + k * channel.code_step;
    const int octant = (carrier >> 29) % 8;
    const int prompt = code[(phase >> kChipBits) % kChips];
    const int early = code[((phase + (1 << (kChipBits - 1))) >> kChipBits) % kChips];

    const int sample = (level_of(words, k) + 3) / 2;
    const int entry = 4 * (32 * sample + 4 * octant + 2 * (early < 0) + (prompt < 0));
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
  static const Batch batch{
      allocate<std::uint32_t>(kBatch * kIntervalWords), allocate<std::int8_t>(kSatellites * kChips),
      allocate<Channel>(kBatch * kChannels), allocate<Sums>(kBatch * kChannels)};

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
