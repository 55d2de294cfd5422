// Both cures: one model in each warp, and many blocks for each desk.
#include "lesson.h"

constexpr int kPathWarps = 8;
constexpr int kValueWarps = 16;
constexpr int kScenariosPerBlock = 128;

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

// Stage 1. A warp takes one factor in 32 scenarios, so all of its lanes have the same model.
__global__ void simulate_market(Args args) {
  const unsigned factor = blockIdx.y * kPathWarps + threadIdx.y;
  const unsigned scenario = blockIdx.x * 32 + threadIdx.x;
  if (scenario >= args.scenarios) return;
  const Path path{scenario, factor, args.seed, args.steps};
  const Factor own = args.factors[factor];
  args.levels[scenario * kFactors + factor] = final_level(path, own);
}

// Every lane gets the sum.
__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// Stage 2. A warp values one scenario at a time. Each lane keeps the desk's options on one factor
// in registers.
__global__ void value_desks(Args args) {
  const int desk = blockIdx.x;
  const int factor = threadIdx.x;
  const int warp = threadIdx.y;
  const float limit = args.limits[desk];
  Option options[kOptions];
  for (int i = 0; i < kOptions; ++i) {
    options[i] = args.options[(desk * kOptions + i) * kFactors + factor];
  }

  float shortfall = 0;
  const int first = blockIdx.y * kScenariosPerBlock;
  const int end = min(first + kScenariosPerBlock, args.scenarios);
  for (int scenario = first + warp; scenario < end; scenario += kValueWarps) {
    const float level = args.levels[scenario * kFactors + factor];
    float value = 0;
    for (const Option option : options) value += option.quantity * fmaxf(level - option.strike, 0);
    value = warp_sum(value);
    if (factor == 0) args.values[desk * args.scenarios + scenario] = value;
    shortfall += fmaxf(limit - value, 0);
  }

  __shared__ float of_warps[kValueWarps];
  if (factor == 0) of_warps[warp] = shortfall;
  __syncthreads();
  if (factor == 0 && warp == 0) {
    float total = 0;
    for (const float each : of_warps) total += each;
    atomicAdd(&args.shortfalls[desk], total / args.scenarios);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.shortfalls, 0, kDesks * sizeof(float), stream);
  if (args.scenarios == 0) return;
  const dim3 blocks((args.scenarios + 31) / 32, kFactors / kPathWarps);
  simulate_market<<<blocks, dim3(32, kPathWarps), 0, stream>>>(args);
  const int groups = (args.scenarios + kScenariosPerBlock - 1) / kScenariosPerBlock;
  value_desks<<<dim3(kDesks, groups), dim3(kFactors, kValueWarps), 0, stream>>>(args);
}
