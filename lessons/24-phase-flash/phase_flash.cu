#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kBlocks = 32;  // So few that all their vectors fit in a heap of the default size.
constexpr int kMostIterations = 200;
constexpr double kSettled = 1e-10;
constexpr double kRoot2 = 1.4142135623730951;

enum class Phase { liquid, vapour };

// Newton's method closes in on the outermost root from the side on which it starts.
__device__ double compressibility(double a, double b, Phase phase) {
  const double c2 = b - 1, c1 = a - 3 * pow(b, 2) - 2 * b, c0 = pow(b, 3) + pow(b, 2) - a * b;
  double z = phase == Phase::liquid ? b : 1 + b;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const double cubic = pow(z, 3) + c2 * pow(z, 2) + c1 * z + c0;
    const double step = cubic / (3 * pow(z, 2) + 2 * c2 * z + c1);
    z -= step;
    if (fabs(step) < 1e-7) break;
  }
  return z;
}

// The logarithm of each component's fugacity coefficient, in a phase with mole fractions x.
__device__ void log_coefficients(const Fluid& fluid, double pressure, const double* x, Phase phase,
                                 double* logs) {
  double a = 0, b = 0;
  for (int i = 0; i < kComponents; ++i) {
    logs[i] = 0;  // Until the last loop, this is the pull of the whole phase on component i.
    for (int j = 0; j < kComponents; ++j) logs[i] += fluid.attraction[i][j] * x[j];
    a += x[i] * logs[i];
    b += x[i] * fluid.covolume[i];
  }
  const double big_b = b * pressure;
  const double z = compressibility(a * pressure, big_b, phase);
  const double repulsion = log(z - big_b);
  const double attraction =
      log((z + (1 + kRoot2) * big_b) / (z + (1 - kRoot2) * big_b)) / (2 * kRoot2 * b);
  const double by_size = (z - 1 + attraction * a) / b;
  for (int i = 0; i < kComponents; ++i)
    logs[i] = by_size * fluid.covolume[i] - 2 * attraction * logs[i] - repulsion;
}

// One cell's working vectors.
struct Work {
  double *feed, *ratios, *x, *y, *liquid_logs, *vapour_logs;
};

// Moves each ratio y[i] / x[i] to where the fugacities would be equal. Returns how far y moves.
__device__ double update_ratios(Work& work) {
  double change = 0;
  for (int i = 0; i < kComponents; ++i) {
    const double ratio = exp(work.liquid_logs[i] - work.vapour_logs[i]);
    change += work.x[i] * fabs(ratio - work.ratios[i]);
    work.ratios[i] = ratio;
  }
  return change;
}

// Michelsen's test: the oil is unstable if the likeliest first bubble adds up to over one mole.
__device__ bool is_stable(const Fluid& fluid, double pressure, Work& work) {
  for (int i = 0; i < kComponents; ++i) work.x[i] = work.feed[i];
  log_coefficients(fluid, pressure, work.x, Phase::liquid, work.liquid_logs);
  double moles = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    moles = 0;
    for (int i = 0; i < kComponents; ++i) moles += work.y[i] = work.ratios[i] * work.x[i];
    const double share = 1 / moles;
    for (int i = 0; i < kComponents; ++i) work.y[i] *= share;
    log_coefficients(fluid, pressure, work.y, Phase::vapour, work.vapour_logs);
    const double change = update_ratios(work);
    // The heaviest component favours any real liquid. If not, the bubble is the oil itself.
    if (work.ratios[kComponents - 1] > 0.9) moles = 0;
    // The sum need only be known well enough to say on which side of 1 it lies.
    if (change < fmax(kSettled, 0.1 * fabs(moles - 1))) break;
  }
  return moles < 1 + 1e-10;
}

// Rachford and Rice: the vapour fraction at which x and y each add up to 1, by Newton's method.
__device__ double balance(Work& work, double vapour) {
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    double excess = 0, slope = 0;
    for (int i = 0; i < kComponents; ++i) {
      const double share = 1 / (1 + vapour * (work.ratios[i] - 1));
      const double gain = (work.ratios[i] - 1) * share;
      work.x[i] = work.feed[i] * share;
      work.y[i] = work.ratios[i] * work.x[i];
      excess += work.feed[i] * gain;
      slope += work.feed[i] * gain * gain;
    }
    if (fabs(excess) < 1e-11) break;
    vapour += excess / slope;
  }
  return vapour;
}

// Returns the vapour fraction, and leaves the phases' mole fractions in x and y.
__device__ double flash(const Fluid& fluid, double pressure, Work& work) {
  double vapour = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    vapour = balance(work, vapour);
    log_coefficients(fluid, pressure, work.x, Phase::liquid, work.liquid_logs);
    log_coefficients(fluid, pressure, work.y, Phase::vapour, work.vapour_logs);
    if (update_ratios(work) < kSettled) break;
  }
  return vapour;
}

__device__ void flash_cell(const Args& args, std::size_t cell) {
  auto* all = static_cast<double*>(malloc(6 * kComponents * sizeof(double)));
  if (all == nullptr) __trap();
  const auto vector = [all](int which) { return all + which * kComponents; };
  Work work{vector(0), vector(1), vector(2), vector(3), vector(4), vector(5)};
  const double pressure = args.pressures[cell];
  for (int i = 0; i < kComponents; ++i) {
    work.feed[i] = args.feeds[i * args.n + cell];
    work.ratios[i] = args.fluid.volatility[i] / pressure;
  }

  const double vapour =
      is_stable(args.fluid, pressure, work) ? 0 : flash(args.fluid, pressure, work);
  for (int i = 0; i < kComponents; ++i) {
    args.splits[cell].vapour[i] = vapour * work.y[i];
    args.splits[cell].liquid[i] = work.feed[i] - vapour * work.y[i];
  }
  free(all);
}

__global__ void flash_cells(const Args args) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (std::size_t cell = first; cell < args.n; cell += gridDim.x * blockDim.x)
    flash_cell(args, cell);
}

void solve(const Args& args, cudaStream_t stream) {
  flash_cells<<<kBlocks, kThreads, 0, stream>>>(args);
}
