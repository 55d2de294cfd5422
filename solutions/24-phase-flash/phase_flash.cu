// Single precision finds the stable oils, and brings the others to about six digits. Double
// precision only adds the last digits.
#include <type_traits>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kMostIterations = 200;
constexpr float kNearlySettled = 1e-5f;
constexpr double kSettled = 4e-9;
constexpr double kRoot2 = 1.4142135623730951;

// These leave out the special cases of division, log and exp, which a flash never meets.
__device__ float reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ float logarithm(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return 0.69314718f * x;
}
__device__ float exponential(float x) {
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(1.44269504f * x));
  return x;
}
__device__ double reciprocal(double x) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  return guess + guess * (1 - x * guess);  // About 12 digits.
}
__device__ double logarithm(double x) {
  // x = m * 2^exponent, with m between sqrt(1 / 2) and sqrt(2). A short series then has 12 digits.
  const int exponent = (__double2hiint(x) - __double2hiint(kRoot2 / 2)) >> 20;
  const double m = x * __hiloint2double((1023 - exponent) << 20, 0);
  const double s = (m - 1) * reciprocal(m + 1);
  double series = 0;
#pragma unroll
  for (int power = 13; power > 0; power -= 2) series = series * (s * s) + 2.0 / power;
  return exponent * 0.6931471805599453 + s * series;
}

// Fluid in single precision.
struct RoughFluid {
  float attraction[kComponents][kComponents];
  float covolume[kComponents];
  float volatility[kComponents];
};

// One cell's iteration, in either precision. With the vapour fraction held at 0 the liquid is the
// feed, and the iteration is Michelsen's stability test. So all of a warp's cells share one loop.
template <class Real>
struct Flash {
  static constexpr bool kIsRough = std::is_same_v<Real, float>;
  using Constants = std::conditional_t<kIsRough, RoughFluid, Fluid>;

  Real pressure, feed[kComponents];
  Real logs[kComponents];  // Of the ratios y[i] / x[i]. These are the unknowns.
  Real ratios[kComponents];
  Real vapour = 0, liquid_z = 0, gas_z = 0;  // Each starts from its last value.
  Real last_target[kComponents] = {}, last_move[kComponents] = {};

  // One Newton step towards Rachford and Rice's vapour fraction.
  __device__ void balance() {
    Real excess = 0, slope = 0;
    for (int i = 0; i < kComponents; ++i) {
      const Real gain = (ratios[i] - 1) * reciprocal(1 + vapour * (ratios[i] - 1));
      excess += feed[i] * gain;
      slope += feed[i] * gain * gain;
    }
    vapour = min(max(vapour + excess * reciprocal(slope), Real{0}), Real(0.9));
  }

  __device__ Real in_liquid(int i) const {
    return feed[i] * reciprocal(1 + vapour * (ratios[i] - 1));
  }

  // Adds `sign` times the logarithm of each fugacity coefficient, in a phase of these amounts.
  template <int sign>
  __device__ void add_log_coefficients(const Constants& fluid, const Real* moles, Real& z,
                                       Real* sums) const {
    Real pull[kComponents] = {};
    Real total = 0, a = 0, b = 0;
#pragma unroll
    for (int i = 0; i < kComponents; ++i) {
      for (int j = 0; j < kComponents; ++j) pull[i] += fluid.attraction[i][j] * moles[j];
      total += moles[i];
      a += moles[i] * pull[i];
      b += moles[i] * fluid.covolume[i];
    }
    const Real per_mole = reciprocal(total);
    a *= per_mole * per_mole;
    b *= per_mole;

    const Real big_a = a * pressure, big_b = b * pressure;
    const Real c2 = big_b - 1, c1 = big_a - big_b * (3 * big_b + 2),
               c0 = big_b * (big_b * (big_b + 1) - big_a);
    const auto newton = [&] {
      const Real step = (((z + c2) * z + c1) * z + c0) * reciprocal((3 * z + 2 * c2) * z + c1);
      z -= step;
      return abs(step);
    };
    if constexpr (kIsRough) {
      if (z == 0) z = sign > 0 ? big_b : 1 + big_b;
#pragma unroll 1
      for (int step = 0; step < kMostIterations; ++step) {
        if (newton() < 1e-3f) break;
      }
    } else {
      newton();  // It has six digits already, and this doubles them.
    }

    const Real per_b = reciprocal(b);
    const Real repulsion = logarithm(z - big_b);
    const Real attraction =
        per_b * Real(kRoot2 / 4) *
        logarithm((z + Real(1 + kRoot2) * big_b) * reciprocal(z + Real(1 - kRoot2) * big_b));
    const Real by_size = (z - 1 + attraction * a) * per_b, by_pull = 2 * attraction * per_mole;
    for (int i = 0; i < kComponents; ++i)
      sums[i] += sign * (by_size * fluid.covolume[i] - by_pull * pull[i] - repulsion);
  }

  // Moves the ratios towards equal fugacities. Returns the mean distance of their logarithms from
  // there.
  __device__ __forceinline__ Real iterate(const Constants& fluid) {
    Real x[kComponents], y[kComponents], target[kComponents] = {};
    for (int i = 0; i < kComponents; ++i) {
      x[i] = in_liquid(i);
      y[i] = ratios[i] * x[i];
    }
    add_log_coefficients<1>(fluid, x, liquid_z, target);
    add_log_coefficients<-1>(fluid, y, gas_z, target);

    // Plain substitution goes to the target, and leaves a tenth to a third of the error each time.
    // Anderson's method goes further along the line from the last target, to where the next move
    // should be shortest.
    Real distance = 0, along = 0, square = 0;
    for (int i = 0; i < kComponents; ++i) {
      const Real move = target[i] - logs[i], turn = last_move[i] - move;
      distance += y[i] * abs(move);
      along += y[i] * turn * move;
      square += y[i] * turn * turn;
      last_move[i] = move;
    }
    const Real further = min(max(along * reciprocal(square), Real{0}), Real{1});
    for (int i = 0; i < kComponents; ++i) {
      const Real step = last_move[i] + further * (target[i] - last_target[i]);
      last_target[i] = target[i];
      logs[i] += step;
      if constexpr (kIsRough) {
        ratios[i] = exponential(logs[i]);
      } else {
        ratios[i] *= 1 + step * (1 + step / 2);  // This is exp(step), since the step is tiny.
      }
    }
    balance();
    return distance;
  }
};

// Returns false if the oil is stable.
__device__ bool estimate(const RoughFluid& fluid, Flash<float>& flash) {
  for (int i = 0; i < kComponents; ++i) {
    flash.ratios[i] = fluid.volatility[i] * reciprocal(flash.pressure);
    flash.logs[i] = logarithm(flash.ratios[i]);
  }
#pragma unroll 1
  for (int step = 0; step < 3; ++step) flash.balance();

  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const bool is_all_liquid = flash.vapour == 0;
    const float distance = flash.iterate(fluid);
    // The oil is stable if the first bubble adds up to less than a mole. That sum errs by about the
    // square of the distance, so the answer is known long before the ratios settle.
    float bubble = 0;
    for (int i = 0; i < kComponents; ++i) bubble += flash.feed[i] * flash.ratios[i];
    if (is_all_liquid && 1 - bubble > 20 * distance * distance + 1e-4f) return false;
    // The heaviest component favours any real liquid, so this bubble is turning into the oil
    // itself.
    if (flash.ratios[kComponents - 1] > 0.9f) return false;
    if (distance < kNearlySettled) break;
  }
  return true;
}

__device__ void refine(const Fluid& fluid, const Flash<float>& rough, Flash<double>& flash) {
  flash.vapour = rough.vapour;
  flash.liquid_z = rough.liquid_z;
  flash.gas_z = rough.gas_z;
  for (int i = 0; i < kComponents; ++i) {
    flash.logs[i] = rough.logs[i];
    flash.ratios[i] = exp(flash.logs[i]);
  }
  flash.balance();
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    if (flash.iterate(fluid) < kSettled) break;
  }
}

__global__ void __launch_bounds__(kThreads)
    flash_cells(const Args args, const RoughFluid rough_fluid) {
  const unsigned n = args.n, first = blockIdx.x * kThreads, cell = min(first + threadIdx.x, n - 1);
  Flash<float> rough;
  Flash<double> fine;
  rough.pressure = fine.pressure = args.pressures[cell];
  for (int i = 0; i < kComponents; ++i) rough.feed[i] = fine.feed[i] = args.feeds[i * n + cell];

  double in_vapour[kComponents] = {};
  if (estimate(rough_fluid, rough)) {
    refine(args.fluid, rough, fine);
    for (int i = 0; i < kComponents; ++i)
      in_vapour[i] = fine.vapour * fine.ratios[i] * fine.in_liquid(i);
  }

  // The results pass through shared memory, so that a warp stores neighbouring words.
  __shared__ alignas(16) Split splits[kThreads];
  for (int i = 0; i < kComponents; ++i) {
    splits[threadIdx.x].liquid[i] = fine.feed[i] - in_vapour[i];
    splits[threadIdx.x].vapour[i] = in_vapour[i];
  }
  __syncthreads();
  const unsigned pairs = min(n - first, kThreads) * kComponents;
  for (unsigned at = threadIdx.x; at < pairs; at += kThreads) {
    reinterpret_cast<double2*>(args.splits + first)[at] = reinterpret_cast<double2*>(splits)[at];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  RoughFluid rough;
  for (int i = 0; i < kComponents; ++i) {
    for (int j = 0; j < kComponents; ++j) rough.attraction[i][j] = args.fluid.attraction[i][j];
    rough.covolume[i] = args.fluid.covolume[i];
    rough.volatility[i] = args.fluid.volatility[i];
  }
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  flash_cells<<<blocks, kThreads, 0, stream>>>(args, rough);
}
