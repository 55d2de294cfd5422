// The kernel has no texture, and keeps the code in shared memory. The rest is as it was.
// expect: too_slow
#include <algorithm>

#include "lesson.h"

constexpr int kBatch = 100;  // Intervals that are processed at a time.
constexpr int kThreads = 256;
constexpr int kSamplesPerThread = kIntervalLength / kThreads;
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
  Phases* starts;
  Sums* sums;
};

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

// A block correlates one interval on one channel.
__global__ void correlate(Batch batch) {
  const Channel channel = batch.channels[blockIdx.x];
  const std::uint32_t* words = batch.words + blockIdx.x / kChannels * kIntervalWords;
  const Phases start = batch.starts[blockIdx.x * kThreads + threadIdx.x];
  const int first_chip = start.code / kChip;

  __shared__ std::int8_t code[kChips];
  for (int chip = threadIdx.x; chip < kChips; chip += kThreads) {
    code[chip] = batch.codes[channel.satellite * kChips + chip];
  }
  __shared__ int cosine[8], sine[8];
  if (threadIdx.x < 8) {
    const int values[] = {1, 2, 2, 1, -1, -2, -2, -1};
    cosine[threadIdx.x] = values[(threadIdx.x + 2) % 8];
    sine[threadIdx.x] = values[threadIdx.x];
  }
  __syncthreads();

  Sums sums{};
  for (int step = 0; step < kSamplesPerThread; ++step) {
    const int k = threadIdx.x * kSamplesPerThread + step;
    const int bits = words[k / kSamplesPerWord] >> 2 * (k % kSamplesPerWord) & 3;
    const int octant = (start.carrier + step * channel.carrier_step) >> 29;
    const std::uint32_t phase = start.code % kChip + step * channel.code_step;
    const int prompt = code[wrap(first_chip + phase / kChip)];
    const int early = code[wrap(first_chip + (phase + kChip / 2) / kChip)];

    const int level = (bits & 1 ? 3 : 1) * (bits & 2 ? -1 : 1);
    const int i = level * cosine[octant];
    const int q = level * sine[octant];
    sums = {sums.early_i + early * i, sums.early_q + early * q, sums.prompt_i + prompt * i,
            sums.prompt_q + prompt * q};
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

// Steps the oscillators from each thread's first sample to the next thread's. The kernel then needs
// no 64-bit arithmetic.
void find_starts(const Channel* channels, int count, Phases* starts) {
  for (int index = 0; index < count; ++index) {
    const Channel channel = channels[index];
    std::uint64_t code = channel.code_phase;
    std::uint32_t carrier = channel.carrier_phase;
    for (int thread = 0; thread < kThreads; ++thread) {
      *starts++ = {static_cast<std::uint32_t>(code), carrier};
      code = (code + kSamplesPerThread * channel.code_step) % kCodePeriod;
      carrier += kSamplesPerThread * channel.carrier_step;
    }
  }
}

template <class T>
T* allocate_pinned(std::size_t count) {
  T* buffer = nullptr;
  cudaMallocHost(&buffer, count * sizeof(T));
  return buffer;
}

void solve(const Args& args, cudaStream_t stream) {
  static Phases* const starts = allocate_pinned<Phases>(kBatch * kChannels * kThreads);
  static const Batch batch{.words = allocate<std::uint32_t>(kBatch * kIntervalWords),
                           .codes = allocate<std::int8_t>(kSatellites * kChips),
                           .channels = allocate<Channel>(kBatch * kChannels),
                           .starts = allocate<Phases>(kBatch * kChannels * kThreads),
                           .sums = allocate<Sums>(kBatch * kChannels)};

  copy(batch.codes, args.codes, kSatellites * kChips, stream);
  for (int first = 0; first < args.intervals; first += kBatch) {
    const int count = std::min(kBatch, args.intervals - first);
    find_starts(args.channels + first * kChannels, count * kChannels, starts);
    copy(batch.starts, starts, count * kChannels * kThreads, stream);
    copy(batch.words, args.recording + first * kIntervalWords, count * kIntervalWords, stream);
    copy(batch.channels, args.channels + first * kChannels, count * kChannels, stream);
    correlate<<<count * kChannels, kThreads, 0, stream>>>(batch);
    copy(args.sums + first * kChannels, batch.sums, count * kChannels, stream);
    cudaStreamSynchronize(stream);
  }
}
