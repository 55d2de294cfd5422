// Copies in one stream and launches in another, with no wait between them.
// expect: wrong_answer
#include <algorithm>

#include "lesson.h"

constexpr int kPieces = 8;
constexpr int kThreads = 256;

// Some intervals in device memory, packed as the radio wrote them.
struct Batch {
  std::uint32_t* words;
  std::int8_t* codes;
  Channel* channels;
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

// The level of sample `k`, from its sign and its magnitude.
__device__ int level_of(const std::uint32_t* words, unsigned k) {
  const unsigned bits = words[k / kSamplesPerWord] >> 2 * (k % kSamplesPerWord);
  const int magnitude = bits & 1 ? 3 : 1;
  return bits & 2 ? -magnitude : magnitude;
}

// A block correlates one interval on one channel.
__global__ void correlate(Batch batch) {
  const Channel channel = batch.channels[blockIdx.x];
  const std::uint32_t* words = batch.words + blockIdx.x / kChannels * kIntervalWords;

  // The code from this channel's first chip on, so that a chip number needs no remainder.
  __shared__ std::int8_t code[kChips + 3];
  const int first_chip = channel.code_phase >> kChipBits;
  for (int chip = threadIdx.x; chip < kChips + 3; chip += kThreads) {
    code[chip] = batch.codes[channel.satellite * kChips + (first_chip + chip) % kChips];
  }
  __shared__ int cosine[8], sine[8];
  if (threadIdx.x < 8) {
    const int values[] = {1, 2, 2, 1, -1, -2, -2, -1};
    cosine[threadIdx.x] = values[(threadIdx.x + 2) % 8];
    sine[threadIdx.x] = values[threadIdx.x];
  }
  __syncthreads();

  const std::uint32_t start = channel.code_phase % (1 << kChipBits);
  Sums sums{};
  for (int step = 0; step < kIntervalLength; step += kThreads) {
    const std::uint32_t k = step + threadIdx.x;
    const int octant = (channel.carrier_phase + k * channel.carrier_step) >> 29;
    const int half_chips = (start + std::uint64_t{k} * channel.code_step) >> (kChipBits - 1);
    const int prompt = code[half_chips >> 1];
    const int early = code[(half_chips + 1) >> 1];

    const int level = level_of(words, k);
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

Batch from_interval(const Batch& batch, int first) {
  return {batch.words + first * kIntervalWords, batch.codes, batch.channels + first * kChannels,
          batch.sums + first * kChannels};
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  static const Batch batch{allocate<std::uint32_t>(kMostIntervals * kIntervalWords),
                           allocate<std::int8_t>(kSatellites * kChips),
                           allocate<Channel>(kMostIntervals * kChannels),
                           allocate<Sums>(kMostIntervals * kChannels)};
  static cudaStream_t uploads = nullptr;
  if (uploads == nullptr) cudaStreamCreate(&uploads);

  copy(batch.codes, args.codes, kSatellites * kChips, uploads);
  copy(batch.channels, args.channels, args.intervals * kChannels, uploads);
  const int length = (args.intervals + kPieces - 1) / kPieces;
  for (int first = 0; first < args.intervals; first += length) {
    const int count = std::min(length, args.intervals - first);
    const Batch piece = from_interval(batch, first);
    copy(piece.words, args.recording + first * kIntervalWords, count * kIntervalWords, uploads);
    correlate<<<count * kChannels, kThreads, 0, stream>>>(piece);
  }
  copy(args.sums, batch.sums, args.intervals * kChannels, stream);
}
