// Lesson 23's cure of the kernel, and nothing else.
// expect: too_slow
#include <algorithm>
#include <array>
#include <cstring>

#include "lesson.h"

constexpr int kBatch = 100;  // Intervals that are processed at a time.
constexpr int kThreads = 256;

// Some intervals in device memory. A sample is a byte from 0 to 3, for the level 2 * sample - 3.
struct Batch {
  std::uint8_t* samples;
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

// A block correlates one interval on one channel.
__global__ void correlate(Batch batch) {
  const Channel channel = batch.channels[blockIdx.x];
  const std::uint8_t* samples =
      batch.samples + std::size_t{blockIdx.x / kChannels} * kIntervalLength;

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

    const int level = 2 * samples[k] - 3;
    const int i = level * cosine[octant];
    const int q = level * sine[octant];
    sums = {sums.early_i + early * i, sums.early_q + early * q, sums.prompt_i + prompt * i,
            sums.prompt_q + prompt * q};
  }

  const Sums total{block_sum(sums.early_i), block_sum(sums.early_q), block_sum(sums.prompt_i),
                   block_sum(sums.prompt_q)};
  if (threadIdx.x == 0) batch.sums[blockIdx.x] = total;
}

// Turns the radio's signs and magnitudes into the correlator's samples, four at a time.
void unpack(const std::uint32_t* words, int count, std::uint8_t* samples) {
  static constexpr auto kSamplesOf = [] {
    constexpr std::uint8_t kSampleOf[] = {2, 3, 1, 0};
    std::array<std::array<std::uint8_t, 4>, 256> table{};
    for (int byte = 0; byte < 256; ++byte) {
      for (int k = 0; k < 4; ++k) table[byte][k] = kSampleOf[byte >> 2 * k & 3];
    }
    return table;
  }();
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words);
  for (int at = 0; at < 4 * count; ++at) std::memcpy(samples + 4 * at, &kSamplesOf[bytes[at]], 4);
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

std::uint8_t* allocate_pinned(std::size_t bytes) {
  std::uint8_t* buffer = nullptr;
  cudaMallocHost(&buffer, bytes);
  return buffer;
}

void solve(const Args& args, cudaStream_t stream) {
  static std::uint8_t* const samples = allocate_pinned(kBatch * kIntervalLength);
  static const Batch batch{
      allocate<std::uint8_t>(kBatch * kIntervalLength), allocate<std::int8_t>(kSatellites * kChips),
      allocate<Channel>(kBatch * kChannels), allocate<Sums>(kBatch * kChannels)};

  copy(batch.codes, args.codes, kSatellites * kChips, stream);
  for (int first = 0; first < args.intervals; first += kBatch) {
    const int count = std::min(kBatch, args.intervals - first);
    unpack(args.recording + first * kIntervalWords, count * kIntervalWords, samples);
    copy(batch.samples, samples, count * kIntervalLength, stream);
    copy(batch.channels, args.channels + first * kChannels, count * kChannels, stream);
    correlate<<<count * kChannels, kThreads, 0, stream>>>(batch);
    copy(args.sums + first * kChannels, batch.sums, count * kChannels, stream);
    cudaStreamSynchronize(stream);
  }
}
