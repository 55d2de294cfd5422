#include "lesson.h"

constexpr int kLastPiece = 256;  // The most intervals that are left for the last launch.
constexpr int kWarp = 32;
constexpr int kThreads = kChannels * kWarp;
constexpr std::uint32_t kChip = 1 << kChipBits;
constexpr std::uint32_t kSignBits = 0xaaaaaaaa;

// Tables of bytes, from which __byte_perm picks four in one instruction.
constexpr unsigned kLevels = 0xfdff0301;
constexpr unsigned kCosineLow = 0xfeff0102, kCosineHigh = 0x0201fffe;
constexpr unsigned kSineLow = 0x01020201, kSineHigh = 0xfffefeff;

// Multiplies a word of samples by a channel's code, which only flips sign bits. A word is shorter
// than a chip, so the chip changes at most once in it.
struct CodeTracker {
  const std::int8_t* code;
  std::uint32_t reciprocal;  // 2^41 / step, rounded up, which divides anything below 2^23 exactly.
  std::uint32_t step;

  // For a chip below 2 * kChips.
  __device__ static unsigned wrap(unsigned chip) { return min(chip, chip - kChips); }

  __device__ std::uint32_t times_code(std::uint32_t word, std::uint64_t phase) const {
    const unsigned chip = wrap(phase >> kChipBits);
    const unsigned in_first = __umulhi(kChip - phase % kChip + step - 1, reciprocal) >> 9;
    const std::uint32_t first_bits = (1ULL << 2 * in_first) - 1;
    const std::uint32_t negative =
        (code[chip] < 0 ? first_bits : 0) | (code[wrap(chip + 1)] < 0 ? ~first_bits : 0);
    return word ^ (negative & kSignBits);
  }
};

// Adds samples 0, 2, 4 and 6 of two words to the sums. These lie four bits apart, as the indices
// of __byte_perm do.
__device__ void accumulate(std::uint32_t early_word, std::uint32_t prompt_word,
                           std::uint32_t carrier, std::uint32_t step, Sums& sums) {
  unsigned octants = 0;
  for (int k = 6; k >= 0; k -= 2) octants = __funnelshift_l(carrier + k * step, octants, 4);
  octants = (octants >> 1) & 0x7777;
  const int cosines = __byte_perm(kCosineLow, kCosineHigh, octants);
  const int sines = __byte_perm(kSineLow, kSineHigh, octants);

  const int early = __byte_perm(kLevels, 0, early_word & 0x3333);
  const int prompt = __byte_perm(kLevels, 0, prompt_word & 0x3333);
  sums = {__dp4a(early, cosines, sums.early_i), __dp4a(early, sines, sums.early_q),
          __dp4a(prompt, cosines, sums.prompt_i), __dp4a(prompt, sines, sums.prompt_q)};
}

__device__ int warp_sum(int value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

// A block takes an interval and each warp a channel, so each word is loaded once.
__global__ void __launch_bounds__(kThreads) correlate(Args args) {
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;
  const Channel channel = args.channels[index];

  alignas(uint4) __shared__ std::uint32_t words[kIntervalWords];
  const auto* fours = reinterpret_cast<const uint4*>(args.recording + blockIdx.x * kIntervalWords);
  for (int at = 0; at < kIntervalWords / 4; at += kThreads) {
    reinterpret_cast<uint4*>(words)[at + threadIdx.x] = fours[at + threadIdx.x];
  }
  __syncthreads();

  const CodeTracker tracker{args.codes + channel.satellite * kChips,
                            static_cast<std::uint32_t>((1ULL << 41) / channel.code_step + 1),
                            channel.code_step};
  Sums sums{};
#pragma unroll 4
  for (unsigned turn = 0; turn < kIntervalWords; turn += kWarp) {
    const unsigned k = (turn + lane) * kSamplesPerWord;
    const std::uint64_t phase = channel.code_phase + std::uint64_t{k} * channel.code_step;
    const std::uint32_t early = tracker.times_code(words[turn + lane], phase + kChip / 2);
    const std::uint32_t prompt = tracker.times_code(words[turn + lane], phase);

    const std::uint32_t step = channel.carrier_step;
    const std::uint32_t carrier = channel.carrier_phase + k * step;
    accumulate(early, prompt, carrier, step, sums);
    accumulate(early >> 2, prompt >> 2, carrier + step, step, sums);
    accumulate(early >> 16, prompt >> 16, carrier + 8 * step, step, sums);
    accumulate(early >> 18, prompt >> 18, carrier + 9 * step, step, sums);
  }

  const Sums total{warp_sum(sums.early_i), warp_sum(sums.early_q), warp_sum(sums.prompt_i),
                   warp_sum(sums.prompt_q)};
  if (lane == 0) args.sums[index] = total;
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
  static auto* const words = allocate<std::uint32_t>(kMostIntervals * kIntervalWords);
  static auto* const codes = allocate<std::int8_t>(kSatellites * kChips);
  static auto* const channels = allocate<Channel>(kMostIntervals * kChannels);
  static const Uploads uploads;

  // The longer copy comes first, and keeps the link busy while the host queues the next ones.
  copy(channels, args.channels, args.intervals * kChannels, uploads.stream);
  copy(codes, args.codes, kSatellites * kChips, uploads.stream);

  // Each piece is half of what is left. So there are few copies, and the last launch, which no copy
  // hides, is short. The kernel stores its sums straight into the host's pinned memory.
  for (int first = 0; first < args.intervals;) {
    const int left = args.intervals - first;
    const int count = left <= kLastPiece ? left : left / 2;
    const int offset = first * kIntervalWords;
    copy(words + offset, args.recording + offset, count * kIntervalWords, uploads.stream);
    uploads.come_before(stream);
    correlate<<<count, kThreads, 0, stream>>>({words + offset, codes, channels + first * kChannels,
                                               args.sums + first * kChannels, count});
    first += count;
  }
}
