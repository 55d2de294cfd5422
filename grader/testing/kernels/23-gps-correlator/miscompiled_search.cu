// Works on 32 samples to a word. For sm_90, ptxas 13.0 joins the last two loads of its binary
// search into one, although the first may move the pointer. The answers then come out wrong.
//
// expect: passed
// simulator: right

#include "lesson.h"

constexpr int kThreads = kChannels * 32;
constexpr int kWordsPerLane = kIntervalLength / 32 / 32;
constexpr int kCodeWords = 68;  // A code twice over, first chip in the top bit.
constexpr unsigned kChip = 1U << kChipBits, kOctant = 1U << 29, kAll = ~0U;

__device__ unsigned packed_codes[kSatellites][kCodeWords];

__global__ void pack_codes(const std::int8_t* codes) {
  const unsigned word = blockIdx.y * 4 + threadIdx.x / 32;
  const unsigned chip = (32 * word + 31 - threadIdx.x % 32) % kChips;
  const unsigned bits = __ballot_sync(kAll, codes[blockIdx.x * kChips + chip] < 0);
  if (threadIdx.x % 32 == 0) packed_codes[blockIdx.x][word] = bits;
}

// Bit `bit` of 16 samples.
__device__ unsigned plane(uint4 v, int bit) {
  const unsigned pick = 0x01010101U << bit;
  const unsigned low = __dp4a(v.y & pick, 0x80402010U, __dp4a(v.x & pick, 0x08040201U, 0U));
  const unsigned high = __dp4a(v.w & pick, 0x80402010U, __dp4a(v.z & pick, 0x08040201U, 0U));
  return (low + 256 * high) >> bit;
}

// Which of 32 samples have a negative chip. They span three chips at most, and the second and third
// start 16 or 17 samples apart, so the sum of those two places tells both.
constexpr int kPlaces = 52;
__device__ unsigned code_mask(const unsigned* masks, unsigned long long window, unsigned phase,
                              unsigned step, unsigned reciprocal) {
  const unsigned chips = window << (phase >> kChipBits) >> 61;
  const unsigned to_next = kChip + step - 1 - phase % kChip;
  return masks[chips * kPlaces + (__umulhi(to_next, reciprocal) >> 13) +
               (__umulhi(to_next + kChip, reciprocal) >> 13)];
}

// The sum of (the sample, complemented where negative) times (2 where twice, else 1).
__device__ int weigh(uint2 samples, unsigned negative, unsigned twice, int sum) {
  const unsigned low = samples.x ^ negative, high = samples.y ^ negative;
  return sum + __popc(low & ~twice) + 2 * __popc((twice & low) | (~twice & high)) +
         4 * __popc(high & twice);
}

__device__ int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAll, value);
#else
  for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(kAll, value, d);
  return value;
#endif
}

__global__ void __launch_bounds__(kThreads) correlate(Args args) {
  __shared__ uint2 planes[kWordsPerLane][33];
  __shared__ uint4 carriers[kChannels][8][32];
  alignas(16) __shared__ unsigned edges[kChannels][32];
  __shared__ unsigned owners[kChannels][32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const unsigned index = blockIdx.x * kChannels + warp;
  const auto* runs =
      reinterpret_cast<const uint4*>(args.samples + std::size_t{blockIdx.x} * kIntervalLength);
  uint4 raw[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) raw[k] = __ldg(runs + 2 * (threadIdx.x + k / 2 * kThreads) + k % 2);
  const Channel channel = args.channels[index];

  __shared__ unsigned masks[8 * kPlaces];
  for (unsigned places = 18 + lane; places < kPlaces; places += 32) {
    const unsigned second = kAll << (places - 16) / 2,
                   third = __funnelshift_lc(0, kAll, places - (places - 16) / 2);
    masks[warp * kPlaces + places] =
        (warp & 4 ? ~second : 0) | (warp & 2 ? second & ~third : 0) | (warp & 1 ? third : 0);
  }

  // Sample j of a word carries into the next octant once the word's phase passes edge j. Sort
  // those.
  const unsigned offset = lane * channel.carrier_step;
  const unsigned edge = kOctant - offset % kOctant;
  edges[warp][lane] = edge;
  __syncwarp();
  unsigned rank = __popc(__match_any_sync(kAll, edge) & ((1U << lane) - 1));
#pragma unroll
  for (int j = 0; j < 32; ++j) rank += (edges[warp][j] - edge) >> 31;
  __syncwarp();
  edges[warp][rank] = edge;
  owners[warp][(rank + 1) % 32] = rank < 31 ? 1U << lane : 0;
  __syncwarp();
  unsigned carry = owners[warp][lane];
#pragma unroll
  for (int d = 1; d < 32; d *= 2) carry |= __shfl_up_sync(kAll, carry, d);
  unsigned o0 = __ballot_sync(kAll, offset >> 29 & 1), o1 = __ballot_sync(kAll, offset >> 30 & 1),
           o2 = __ballot_sync(kAll, offset >> 31);
#pragma unroll
  for (int octant = 0; octant < 8; ++octant) {
    o2 ^= o1 & o0 & carry;
    o1 ^= o0 & carry;
    o0 ^= carry;
    carry = kAll;
    carriers[warp][octant][lane] = {o2 ^ o1, o2, ~(o1 ^ o0),
                                    static_cast<unsigned>(__popc(~(o1 ^ o0)))};
  }

  // A lane takes 512 samples in a row, which lie within 35 chips.
  const std::uint64_t start =
      channel.code_phase + std::uint64_t{lane * 32 * kWordsPerLane} * channel.code_step;
  const unsigned chip = start >> kChipBits;
  const unsigned* code = packed_codes[channel.satellite] + chip / 32;
  const unsigned long long window =
      static_cast<unsigned long long>(__funnelshift_l(code[1], code[0], chip)) << 32 |
      __funnelshift_l(code[2], code[1], chip);
  const unsigned reciprocal = (1ULL << 45) / channel.code_step + 1;
  unsigned phase = start % kChip;
  unsigned carrier = channel.carrier_phase + lane * 32 * kWordsPerLane * channel.carrier_step;

#pragma unroll
  for (int k = 0; k < 2; ++k) {
    const unsigned word = threadIdx.x + k * kThreads;
    planes[word % kWordsPerLane][word / kWordsPerLane] = {
        plane(raw[2 * k], 0) + 65536 * plane(raw[2 * k + 1], 0),
        plane(raw[2 * k], 1) + 65536 * plane(raw[2 * k + 1], 1)};
  }
  __syncthreads();

  int early_i = 0, early_q = 0, prompt_i = 0, prompt_q = 0, doubled = 0;
#pragma unroll 8
  for (int word = 0; word < kWordsPerLane; ++word) {
    const unsigned within = carrier % kOctant;
    const unsigned* at = edges[warp];
#pragma unroll
    for (int half = 16; half > 0; half /= 2) {
      if (at[half - 1] <= within) at += half;
    }
    const uint4 wave = carriers[warp][carrier >> 29][at - edges[warp]];
    const uint2 samples = planes[word][lane];
    const unsigned early =
        code_mask(masks, window, phase + kChip / 2, channel.code_step, reciprocal);
    const unsigned prompt = code_mask(masks, window, phase, channel.code_step, reciprocal);
    early_i = weigh(samples, early ^ wave.x, wave.z, early_i);
    early_q = weigh(samples, early ^ wave.y, ~wave.z, early_q);
    prompt_i = weigh(samples, prompt ^ wave.x, wave.z, prompt_i);
    prompt_q = weigh(samples, prompt ^ wave.y, ~wave.z, prompt_q);
    doubled += wave.w;
    phase += 32 * channel.code_step;
    carrier += 32 * channel.carrier_step;
  }

  const int bias_i = 3 * (32 * kWordsPerLane + doubled),
            bias_q = 3 * (64 * kWordsPerLane - doubled);
  const Sums total{warp_sum(2 * early_i - bias_i), warp_sum(2 * early_q - bias_q),
                   warp_sum(2 * prompt_i - bias_i), warp_sum(2 * prompt_q - bias_q)};
  if (lane == 0) args.sums[index] = total;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  pack_codes<<<dim3(kSatellites, kCodeWords / 4), 128, 0, stream>>>(args.codes);
  correlate<<<args.intervals, kThreads, 0, stream>>>(args);
}
