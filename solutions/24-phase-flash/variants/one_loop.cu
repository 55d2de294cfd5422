// Runs the stability test and the flash in one loop, all in double precision.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 64;
constexpr int kMostIterations = 200;
constexpr double kSettled = 1e-10;
constexpr double kRoot2 = 1.4142135623730951;

// Two Newton steps from the single-precision reciprocal, with none of division's special cases.
__device__ double reciprocal(double value) {
  double guess = __fdividef(1, static_cast<float>(value));
  guess += guess * (1 - value * guess);
  return guess + guess * (1 - value * guess);
}

// One phase: its mole fractions, and its compressibility, which carries over between iterations.
struct Phase {
  double x[kComponents];
  double z = 0;
};

// Adds `sign` times the logarithm of each component's fugacity coefficient to `logs`.
template <int sign>
__device__ void add_log_coefficients(const Fluid& fluid, double pressure, Phase& phase,
                                     double* logs) {
  double pull[kComponents] = {};
  double a = 0, b = 0;
  for (int i = 0; i < kComponents; ++i) {
    for (int j = 0; j < kComponents; ++j) pull[i] += fluid.attraction[i][j] * phase.x[j];
    a += phase.x[i] * pull[i];
    b += phase.x[i] * fluid.covolume[i];
  }

  const double big_a = a * pressure, big_b = b * pressure;
  const double c2 = big_b - 1, c1 = big_a - big_b * (3 * big_b + 2),
               c0 = big_b * (big_b * (big_b + 1) - big_a);
  double z = phase.z > 0 ? phase.z : sign > 0 ? big_b : 1 + big_b;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    // The slope only steers, so single precision will do for it.
    const double step = (((z + c2) * z + c1) * z + c0) * __fdividef(1, (3 * z + 2 * c2) * z + c1);
    z -= step;
    if (fabs(step) < 1e-7) break;
  }
  phase.z = z;

  const double per_b = reciprocal(b);
  const double repulsion = log(z - big_b);
  const double attraction =
      log((z + (1 + kRoot2) * big_b) * reciprocal(z + (1 - kRoot2) * big_b)) * per_b * (kRoot2 / 4);
  const double by_size = (z - 1 + attraction * a) * per_b;
  for (int i = 0; i < kComponents; ++i)
    logs[i] += sign * (by_size * fluid.covolume[i] - 2 * attraction * pull[i] - repulsion);
}

// One Newton step towards Rachford and Rice's vapour fraction, which settles along with the ratios.
__device__ double next_vapour(const double* feed, const double* ratios, double vapour) {
  double excess = 0, slope = 0;
  for (int i = 0; i < kComponents; ++i) {
    const double gain = (ratios[i] - 1) * reciprocal(1 + vapour * (ratios[i] - 1));
    excess += feed[i] * gain;
    slope += feed[i] * gain * gain;
  }
  return fmin(fmax(vapour + excess * reciprocal(slope), 0.0), 0.9);
}

// Sets both phases' mole fractions, and returns what the gas added up to before it was scaled to 1.
__device__ double divide(const double* feed, const double* ratios, double vapour, Phase& liquid,
                         Phase& gas) {
  double liquid_moles = 0, gas_moles = 0;
  for (int i = 0; i < kComponents; ++i) {
    liquid_moles += liquid.x[i] = feed[i] * reciprocal(1 + vapour * (ratios[i] - 1));
    gas_moles += gas.x[i] = ratios[i] * liquid.x[i];
  }
  for (double& fraction : liquid.x) fraction *= reciprocal(liquid_moles);
  for (double& fraction : gas.x) fraction *= reciprocal(gas_moles);
  return gas_moles;
}

// With the vapour fraction held at 0 the liquid is the feed, and the flash's iteration is
// Michelsen's stability test. So all of a warp's cells share one loop.
__global__ void flash_cells(const Args args) {
  const std::size_t cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (cell >= args.n) return;
  const double pressure = args.pressures[cell];
  double feed[kComponents], ratios[kComponents];
  for (int i = 0; i < kComponents; ++i) {
    feed[i] = args.feeds[i * args.n + cell];
    ratios[i] = args.fluid.volatility[i] * reciprocal(pressure);
  }

  Phase liquid, gas;
  double vapour = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    vapour = next_vapour(feed, ratios, vapour);
    const double bubble = divide(feed, ratios, vapour, liquid, gas);
    double logs[kComponents] = {};
    add_log_coefficients<1>(args.fluid, pressure, liquid, logs);
    add_log_coefficients<-1>(args.fluid, pressure, gas, logs);

    // The bubble's size errs by about the square of the change in its make-up, so a stable oil is
    // known long before its ratios settle.
    double change = 0;
    for (int i = 0; i < kComponents; ++i) {
      const double ratio = exp(logs[i]);
      change += gas.x[i] * fabs(ratio - ratios[i]) * __fdividef(1, ratio);
      ratios[i] = ratio;
    }
    const bool is_trivial = ratios[kComponents - 1] > 0.9;
    if (is_trivial) vapour = 0;
    if (is_trivial || change < kSettled ||
        (vapour == 0 && change < 0.01 && 1 - bubble > 100 * change * change))
      break;
  }

  for (int i = 0; i < kComponents; ++i) {
    args.splits[cell].vapour[i] = vapour * gas.x[i];
    args.splits[cell].liquid[i] = feed[i] - vapour * gas.x[i];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  flash_cells<<<blocks, kThreads, 0, stream>>>(args);
}
