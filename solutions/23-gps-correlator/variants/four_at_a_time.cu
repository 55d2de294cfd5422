// Works on four samples at a time, as the bytes of a word.
// expect: passed
#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kThreads = kChannels * kWarp;
constexpr int kRun = sizeof(uint4);  // Samples that a lane takes at once: less than one chip.
constexpr std::uint32_t kChip = 1 << kChipBits;

// The carrier's eight values as bytes, from which __byte_perm picks four in one instruction.
constexpr unsigned kCosineLow = 0xfeff0102, kCosineHigh = 0x0201fffe;
constexpr unsigned kSineLow = 0x01020201, kSineHigh = 0xfffefeff;

// A sample s becomes the byte 2 s + 0x7d. XOR with 0x80 then gives its level, and with 0x7e minus
// its level. A run has at most one change of chip, so these are all the masks that it can need.
struct Masks {
  uint4 runs[2][2][kRun + 1];  // By whether each chip is negative, and the samples in the first.
};

__device__ void fill(Masks& masks) {
  auto* bytes = reinterpret_cast<std::uint8_t*>(&masks);
  for (int at = threadIdx.x; at < sizeof masks; at += kThreads) {
    const int signs = at / kRun / (kRun + 1);
    const bool in_first = at % kRun < at / kRun % (kRun + 1);
    bytes[at] = signs & (in_first ? 2 : 1) ? 0x7e : 0x80;
  }
}

// Follows a channel's code from run to run.
struct CodeTracker {
  const std::int8_t* code;
  std::uint32_t reciprocal;  // 2^41 / step, rounded up, which divides anything below 2^23 exactly.
  std::uint32_t step;

  // For a chip below 2 * kChips.
  __device__ static unsigned wrap(unsigned chip) { return min(chip, chip - kChips); }

  __device__ uint4 mask_at(std::uint64_t phase, const Masks& masks) const {
    const unsigned chip = wrap(phase >> kChipBits);
    const unsigned in_first = __umulhi(kChip - phase % kChip + step - 1, reciprocal) >> 9;
    return masks.runs[code[chip] < 0][code[wrap(chip + 1)] < 0][min(in_first, kRun)];
  }
};

// Adds four samples to the sums.
__device__ void accumulate(unsigned samples, unsigned early_mask, unsigned prompt_mask,
                           std::uint32_t carrier, std::uint32_t step, Sums& sums) {
  unsigned octants = 0;
  for (int k = 3; k >= 0; --k) octants = __funnelshift_l(carrier + k * step, octants, 4);
  octants = (octants >> 1) & 0x7777;
  const int cosines = __byte_perm(kCosineLow, kCosineHigh, octants);
  const int sines = __byte_perm(kSineLow, kSineHigh, octants);

  const unsigned biased = 2 * samples + 0x7d7d7d7d;
  const int early = biased ^ early_mask;
  const int prompt = biased ^ prompt_mask;
  sums = {__dp4a(early, cosines, sums.early_i), __dp4a(early, sines, sums.early_q),
          __dp4a(prompt, cosines, sums.prompt_i), __dp4a(prompt, sines, sums.prompt_q)};
}

__device__ int warp_sum(int value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

// A block takes an interval and each warp a channel, so the samples come from DRAM once.
__global__ void __launch_bounds__(kThreads) correlate(Args args) {
  __shared__ Masks masks;
  fill(masks);
  __syncthreads();

  const unsigned lane = threadIdx.x % kWarp;
  const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;
  const Channel channel = args.channels[index];
  const auto* runs =
      reinterpret_cast<const uint4*>(args.samples + std::size_t{blockIdx.x} * kIntervalLength);
  const CodeTracker tracker{args.codes + channel.satellite * kChips,
                            static_cast<std::uint32_t>((1ULL << 41) / channel.code_step + 1),
                            channel.code_step};

  Sums sums{};
#pragma unroll 2
  for (unsigned turn = 0; turn < kIntervalLength / kRun; turn += kWarp) {
    const unsigned k = (turn + lane) * kRun;
    const uint4 samples = runs[turn + lane];
    const std::uint64_t phase = channel.code_phase + std::uint64_t{k} * channel.code_step;
    const uint4 early = tracker.mask_at(phase + kChip / 2, masks);
    const uint4 prompt = tracker.mask_at(phase, masks);

    const std::uint32_t step = channel.carrier_step;
    const std::uint32_t carrier = channel.carrier_phase + k * step;
    accumulate(samples.x, early.x, prompt.x, carrier, step, sums);
    accumulate(samples.y, early.y, prompt.y, carrier + 4 * step, step, sums);
    accumulate(samples.z, early.z, prompt.z, carrier + 8 * step, step, sums);
    accumulate(samples.w, early.w, prompt.w, carrier + 12 * step, step, sums);
  }

  const Sums total{warp_sum(sums.early_i), warp_sum(sums.early_q), warp_sum(sums.prompt_i),
                   warp_sum(sums.prompt_q)};
  if (lane == 0) args.sums[index] = total;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  correlate<<<args.intervals, kThreads, 0, stream>>>(args);
}
