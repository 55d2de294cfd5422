// Tunes the host's part as far as it goes: all cores, pinned memory, and overlap with the
// copies and a cured correlator. Four times the recording's bytes still cross the link.
// expect: too_slow
#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <vector>

#include "lesson.h"

constexpr int kPiece = 256;  // Intervals in one copy.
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

// The four samples that each byte of the recording holds.
constexpr std::array<std::uint32_t, 256> kSamplesOf = [] {
  constexpr std::uint32_t kSampleOf[] = {2, 3, 1, 0};
  std::array<std::uint32_t, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int k = 0; k < 4; ++k) table[byte] |= kSampleOf[byte >> 2 * k & 3] << 8 * k;
  }
  return table;
}();

void unpack_interval(const std::uint32_t* words, std::uint32_t* fours) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words);
  for (int at = 0; at < kIntervalLength / 4; ++at) fours[at] = kSamplesOf[bytes[at]];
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
  return {batch.samples + first * kIntervalLength, batch.codes, batch.channels + first * kChannels,
          batch.sums + first * kChannels};
}

// A stream for copies, and an event with which another stream can wait for them.
struct Uploads {
  cudaStream_t stream;
  cudaEvent_t arrived;

  Uploads() {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);
  }

  // Later work in `consumer` waits for the copies that have been queued so far.
  void come_before(cudaStream_t consumer) const {
    cudaEventRecord(arrived, stream);
    cudaStreamWaitEvent(consumer, arrived);
  }
};

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  static const Batch batch{allocate<std::uint8_t>(kMostIntervals * kIntervalLength),
                           allocate<std::int8_t>(kSatellites * kChips),
                           allocate<Channel>(kMostIntervals * kChannels),
                           allocate<Sums>(kMostIntervals * kChannels)};
  static const Uploads uploads;
  static std::uint8_t* samples = nullptr;
  if (samples == nullptr) cudaMallocHost(&samples, kMostIntervals * kIntervalLength);

  // The threads take intervals in order, and count the finished ones of each piece.
  std::atomic<int> next = 0;
  std::array<std::atomic<int>, kMostIntervals / kPiece> finished{};
  const auto unpack = [&] {
    for (int at = next++; at < args.intervals; at = next++) {
      unpack_interval(args.recording + at * kIntervalWords,
                      reinterpret_cast<std::uint32_t*>(samples + at * kIntervalLength));
      ++finished[at / kPiece];
    }
  };
  std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 2U, 32U) - 1);
  for (std::jthread& thread : threads) thread = std::jthread(unpack);

  copy(batch.codes, args.codes, kSatellites * kChips, stream);
  copy(batch.channels, args.channels, args.intervals * kChannels, stream);
  for (int first = 0; first < args.intervals; first += kPiece) {
    const int count = std::min(kPiece, args.intervals - first);
    const Batch piece = from_interval(batch, first);
    while (finished[first / kPiece] < count) std::this_thread::yield();
    copy(piece.samples, samples + first * kIntervalLength, count * kIntervalLength, uploads.stream);
    uploads.come_before(stream);
    correlate<<<count * kChannels, kThreads, 0, stream>>>(piece);
  }
  copy(args.sums, batch.sums, args.intervals * kChannels, stream);
}
