// One kernel. A warp has one model at a time, and values its levels while they are in registers.
#include "lesson.h"

// A block takes 32 scenarios, and its warps divide the factors between them.
constexpr int kWarps = 8;
static_assert(kWarps >= kDesks);

// Philox4x32-10. Its four random words depend only on the counter and the key.
__device__ uint4 philox(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter.x;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter.z;
    counter = make_uint4((second >> 32) ^ counter.y ^ key.x, second,
                         (first >> 32) ^ counter.w ^ key.y, first);
    key.x += 0x9E3779B9;
    key.y += 0xBB67AE85;
  }
  return counter;
}

// One factor in one scenario.
struct Path {
  unsigned scenario;
  unsigned factor;
  uint2 seed;
  int steps;
};

// Takes all of a path's steps. `next(level, shock)` gives the level after one.
template <class Next>
__device__ float walk(const Path& path, const Factor& factor, Next next) {
  const float scale = factor.volatility * (1.7320508f / 2147483648.0f);
  float level = factor.start;
  for (unsigned group = 0; group < path.steps / 4; ++group) {
    const uint4 words = philox({path.scenario, path.factor, group, 0}, path.seed);
    level = next(level, scale * static_cast<int>(words.x));
    level = next(level, scale * static_cast<int>(words.y));
    level = next(level, scale * static_cast<int>(words.z));
    level = next(level, scale * static_cast<int>(words.w));
  }
  return level;
}

// The model is chosen once for a path, and not in every step.
__device__ float final_level(const Path& path, const Factor& factor) {
  const float d = factor.drift;
  switch (factor.model) {
    case Model::additive:
      return walk(path, factor, [=](float x, float s) { return x + (d + s); });
    case Model::proportional:
      return walk(path, factor, [=](float x, float s) { return x + x * (d + s); });
    case Model::reverting:
      return walk(path, factor, [=](float x, float s) { return x + (d * (1 - x) + s); });
    case Model::reverting_in_scale:
      return walk(path, factor, [=](float x, float s) { return x + (d * (1 - x) + x * s); });
    case Model::logistic:
      return walk(path, factor, [=](float x, float s) { return x + x * (d * (1 - x) + s); });
    default:
      return walk(path, factor, [=](float x, float s) { return fmaxf(x + (d + s), kFloor); });
  }
}

// Every lane gets the sum.
__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

__global__ void __launch_bounds__(32 * kWarps) assess(Args args) {
  __shared__ float levels[32][kFactors + 1];  // Padded, since a warp writes a column.
  __shared__ float parts[kDesks][kWarps][32];
  const unsigned lane = threadIdx.x;
  const unsigned warp = threadIdx.y;
  const unsigned first = blockIdx.x * 32;
  const unsigned scenario = first + lane;

  // Lanes past the last scenario work as the others do, and their results are dropped.
  float values[kDesks] = {};
#pragma unroll 1
  for (unsigned factor = warp; factor < kFactors; factor += kWarps) {
    const Factor own = args.factors[factor];
    const float level = final_level({scenario, factor, args.seed, args.steps}, own);
    levels[lane][factor] = level;
    for (int desk = 0; desk < kDesks; ++desk) {
      const Option* options = args.options + desk * kOptions * kFactors + factor;
      for (int i = 0; i < kOptions; ++i) {
        const Option option = options[i * kFactors];
        values[desk] += option.quantity * fmaxf(level - option.strike, 0);
      }
    }
  }
  for (int desk = 0; desk < kDesks; ++desk) parts[desk][warp][lane] = values[desk];
  __syncthreads();

  for (unsigned row = warp; row < 32 && first + row < args.scenarios; row += kWarps) {
    args.levels[(first + row) * kFactors + lane] = levels[row][lane];
  }

  const unsigned desk = warp;
  if (desk >= kDesks) return;
  float shortfall = 0;
  if (scenario < args.scenarios) {
    float value = 0;
    for (int part = 0; part < kWarps; ++part) value += parts[desk][part][lane];
    args.values[desk * args.scenarios + scenario] = value;
    shortfall = fmaxf(args.limits[desk] - value, 0);
  }
  shortfall = warp_sum(shortfall);
  if (lane == 0) atomicAdd(&args.shortfalls[desk], shortfall / args.scenarios);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.shortfalls, 0, kDesks * sizeof(float), stream);
  if (args.scenarios == 0) return;
  assess<<<(args.scenarios + 31) / 32, dim3(32, kWarps), 0, stream>>>(args);
}
