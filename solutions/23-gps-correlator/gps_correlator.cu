// Works on 32 samples at a time. Each fact about them, such as their signs, is one word with a bit
// for each sample. A product of signs is then an XOR, and a sum is a count of bits.
#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kThreads = kChannels * kWarp;
constexpr int kWords = kIntervalLength / 32;
#if __CUDA_ARCH__ >= 800
constexpr int kBlocksPerMultiprocessor = 6;
#else
constexpr int kBlocksPerMultiprocessor = 4;  // Turing's SM holds 1024 threads.
#endif
constexpr unsigned kAllLanes = 0xffffffff;

// ---- The samples

struct alignas(8) Levels {
  unsigned negative;
  unsigned is_3;  // The level is 3 or -3.
};

__device__ Levels levels_of(const uint4* bytes) {
  const uint4 a = bytes[0], b = bytes[1];
  // Each byte of these has two samples, one in each half.
  const unsigned eights[4] = {a.x + 16 * a.y, a.z + 16 * a.w, b.x + 16 * b.y, b.z + 16 * b.w};
  unsigned low = 0, high = 0;
  for (int i = 3; i >= 0; --i) {
    low = __dp4a(eights[i] & 0x11111111, 0x08040201u, low << 8);
    high = __dp4a(eights[i] >> 1 & 0x11111111, 0x08040201u, high << 8);
  }
  return {~high, ~(high ^ low)};
}

// ---- The code

// Each satellite's code, twice over, with 16 bits for each chip. They are set if it is negative.
constexpr int kSpreadWords = kChips + 2;
constexpr unsigned kSpreadBit = 1 << (kChipBits - 4);  // One of those bits, as a phase.
__device__ unsigned spread_codes[kSatellites * kSpreadWords];

__global__ void spread(const std::int8_t* codes) {
  const int word = blockIdx.x * blockDim.x + threadIdx.x;
  if (word >= kSpreadWords) return;
  const std::int8_t* code = codes + blockIdx.y * kChips;
  spread_codes[blockIdx.y * kSpreadWords + word] =
      (code[2 * word % kChips] < 0 ? 0x0000ffff : 0) |
      (code[(2 * word + 1) % kChips] < 0 ? 0xffff0000 : 0);
}

struct Chips {
  unsigned early_negative;
  unsigned prompt_negative;
};

// A step is slightly less than one bit of the spread code. So 32 samples take 32 bits in a row,
// except that one bit may be taken twice.
class Code {
 public:
  __device__ explicit Code(const Channel& channel)
      : first_(channel.satellite * kSpreadWords + channel.code_phase / (32 * kSpreadBit)),
        phase_(channel.code_phase % (32 * kSpreadBit)),
        lag_(kSpreadBit - channel.code_step),
        per_lag_(0xffffffff / lag_ + 1) {}

  __device__ Chips at(int word) const {
    // The phase, counted from the start of spread_codes[first_ + word]. It may be negative.
    const int phase = phase_ - 32 * word * lag_;
    const int bit = phase >> (kChipBits - 4);
    const unsigned* from = spread_codes + (first_ + word + (bit >> 5));
    const unsigned prompt = __funnelshift_r(from[0], from[1], bit);
    const unsigned early = __funnelshift_r(prompt, __funnelshift_r(from[1], from[2], bit), 8);

    const unsigned last_in_row = __umulhi(phase & (kSpreadBit - 1), per_lag_);
    const unsigned late = __funnelshift_lc(0, ~1u, last_in_row);  // The samples after that one.
    return {(early & ~late) | (early << 1 & late), (prompt & ~late) | (prompt << 1 & late)};
  }

 private:
  unsigned first_;  // The word of spread_codes in which the interval begins.
  unsigned phase_;
  unsigned lag_;      // What a step lacks of one bit.
  unsigned per_lag_;  // 2^32 / lag_, rounded up, which divides anything below 2^23 exactly.
};

// ---- The carrier

constexpr unsigned kOctant = 1 << 29;

struct Wave {
  unsigned cosine_negative;
  unsigned sine_negative;
  unsigned sine_is_2;  // Where it is not, the cosine is.
};

// A word's wave depends only on the phase of its first sample. While that phase crosses an octant,
// each of the 32 samples enters a new octant once, at a place that is the same for every word.
struct Crossings {
  unsigned places[32];  // In descending order.
  unsigned behind[32];  // The samples that have not yet crossed, at each of those places.
  uint4 negative[8];    // The signs of the sines just before an octant, and before the next three.
};

// All lanes of a warp must use this together.
class Carrier {
 public:
  // Lane j works for sample j of a word.
  __device__ Carrier(const Channel& channel, Crossings& crossings)
      : crossings_(crossings), phase_(channel.carrier_phase), step_(channel.carrier_step) {
    const unsigned lane = threadIdx.x % kWarp;
    const unsigned place = (0 - lane * step_) % kOctant;
    unsigned behind = 0;  // The samples that cross later than this one.
#pragma unroll
    for (int j = 31; j >= 0; --j) {
      behind = append_is_less(behind, place, __shfl_sync(kAllLanes, place, j));
    }
    const unsigned equal_in_lower_lanes = __match_any_sync(kAllLanes, place) & ((1u << lane) - 1);
    const int rank = __popc(behind | equal_in_lower_lanes);
    crossings.places[rank] = place;
    crossings.behind[rank] = behind;

    // Each lane fills one word of `negative`.
    unsigned own = 0;
    for (int octant = 0; octant < 8; ++octant) {
      const unsigned signs = __ballot_sync(kAllLanes, (octant * kOctant - 1 + lane * step_) >> 31);
      if ((lane / 4 + lane % 4) % 8 == octant) own = signs;
    }
    reinterpret_cast<unsigned*>(crossings.negative)[lane] = own;

    // The lanes hold a search tree. Lane 1 has the middle place, and lane n's children are 2 n and
    // 2 n + 1.
    __syncwarp();
    const unsigned node = max(lane, 1);
    node_place_ = crossings.places[((2 * node + 1) << (__clz(node) - 27)) - 33];
  }

  __device__ Wave at(int word) const {
    const unsigned phase = phase_ + 32 * word * step_;
    unsigned node = 1;
    for (int depth = 0; depth < 5; ++depth) {
      node = append_is_less(node, phase % kOctant, __shfl_sync(kAllLanes, node_place_, node));
    }
    const unsigned behind = crossings_.behind[node - 32];
    const auto blend = [=](unsigned now, unsigned next) {
      return (now & behind) | (next & ~behind);
    };
    const uint4 signs = crossings_.negative[phase / kOctant];
    // A cosine is the sine two octants later. A sine is 2 if those one and three octants later
    // differ in sign.
    return {blend(signs.z, signs.w), blend(signs.x, signs.y),
            blend(signs.y ^ signs.w, signs.z ^ ~signs.x)};
  }

 private:
  // 2 * bits + (a < b), for numbers below 2^31.
  __device__ static unsigned append_is_less(unsigned bits, unsigned a, unsigned b) {
    return __funnelshift_l(a - b, bits, 1);
  }

  const Crossings& crossings_;
  unsigned phase_;
  unsigned step_;
  unsigned node_place_;
};

// ---- The sums

// A product is 1, 2, 3 or 6, with a sign. This adds up by how much 32 products fall short of 6.
// Each is (5 x + 4 y + 3 z) / 2, where x, y and z are its sign, except that x is the opposite for a
// product of 1, y for one of 2, and z for one of 3.
__device__ int shortfall(unsigned negative, unsigned is_2, unsigned is_3) {
  return 5 * __popc(negative ^ (~is_2 & ~is_3)) + 4 * __popc(negative ^ (is_2 & ~is_3)) +
         3 * __popc(negative ^ (~is_2 & is_3));
}

__device__ int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
#endif
}

// A block takes an interval and each warp a channel, so the samples become bits only once.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) correlate(Args args) {
  __shared__ Levels levels[kWords];
  __shared__ Crossings crossings[kChannels];
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;
  const Channel channel = args.channels[index];
  const auto* samples =
      reinterpret_cast<const uint4*>(args.samples + std::size_t{blockIdx.x} * kIntervalLength);
  for (int first = 0; first < kWords; first += kThreads) {
    levels[first + threadIdx.x] = levels_of(samples + 2 * (first + threadIdx.x));
  }
  const Carrier carrier(channel, crossings[threadIdx.x / kWarp]);
  const Code code(channel);
  __syncthreads();

  constexpr int kMost = 6 * kIntervalLength / kWarp;
  Sums sums{kMost, kMost, kMost, kMost};
#pragma unroll 2
  for (int first = 0; first < kWords; first += kWarp) {
    const int word = first + lane;
    const Levels level = levels[word];
    const Chips chips = code.at(word);
    const Wave wave = carrier.at(word);
    const unsigned early = level.negative ^ chips.early_negative;
    const unsigned prompt = level.negative ^ chips.prompt_negative;
    sums.early_i -= shortfall(early ^ wave.cosine_negative, ~wave.sine_is_2, level.is_3);
    sums.early_q -= shortfall(early ^ wave.sine_negative, wave.sine_is_2, level.is_3);
    sums.prompt_i -= shortfall(prompt ^ wave.cosine_negative, ~wave.sine_is_2, level.is_3);
    sums.prompt_q -= shortfall(prompt ^ wave.sine_negative, wave.sine_is_2, level.is_3);
  }

  const Sums total{warp_sum(sums.early_i), warp_sum(sums.early_q), warp_sum(sums.prompt_i),
                   warp_sum(sums.prompt_q)};
  if (lane == 0) args.sums[index] = total;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.intervals == 0) return;
  const dim3 grid((kSpreadWords + kThreads - 1) / kThreads, kSatellites);
  spread<<<grid, kThreads, 0, stream>>>(args.codes);
  correlate<<<args.intervals, kThreads, 0, stream>>>(args);
}
