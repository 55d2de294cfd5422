#include <algorithm>
#include <array>
#include <random>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kMostAtoms = 1 << 17;
constexpr std::size_t kListLength = kMostNeighbours;
constexpr std::size_t kCopies = kReplicas;
constexpr std::size_t kComponents = kAxes * kCopies;
/// Of the grid on which the sites lie. The nearest neighbours are then 1.12 apart.
constexpr float kSpacing = 0.792F;

using Point = std::array<int, kAxes>;

struct Crystal {
  std::vector<float> sites;
  std::vector<int> neighbours;
  std::vector<int> counts;
};

/// The steps from a site of a face-centred cubic lattice to its 54 nearest sites, and then to two
/// more, which are usually beyond the cutoff.
std::vector<Point> steps_to_neighbours() {
  std::vector<Point> steps;
  for (int z = -2; z <= 2; ++z) {
    for (int y = -2; y <= 2; ++y) {
      for (int x = -2; x <= 2; ++x) {
        const int square = (x * x) + (y * y) + (z * z);
        if (square > 0 && square <= 8 && square % 2 == 0) steps.push_back({x, y, z});
      }
    }
  }
  steps.insert(steps.end(), {{3, 1, 0}, {-3, -1, 0}});
  return steps;
}

/// Fills a cube row by row. The sites are the points of the grid whose coordinates have an even
/// sum.
Crystal crystal_of(std::size_t atoms) {
  const int row = static_cast<int>(std::cbrt(static_cast<double>(atoms) / 4)) + 1;
  const int side = 2 * row;
  const std::vector<Point> steps = steps_to_neighbours();
  // The rest of a list is not an atom, so that a kernel cannot use it by mistake and pass.
  Crystal crystal{std::vector<float>(kAxes * atoms), std::vector<int>(kListLength * atoms, -1),
                  std::vector<int>(atoms)};
  for (std::size_t atom = 0; atom < atoms; ++atom) {
    const auto index = static_cast<int>(atom);
    const int y = index / row % side;
    const int z = index / row / side;
    const Point own{(2 * (index % row)) + ((y + z) % 2), y, z};
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      crystal.sites[(axis * atoms) + atom] = kSpacing * static_cast<float>(own.at(axis));
    }
    std::size_t count = 0;
    for (const Point& step : steps) {
      const Point to{own[0] + step[0], own[1] + step[1], own[2] + step[2]};
      if (std::ranges::any_of(to, [&](int each) { return each < 0 || each >= side; })) continue;
      const int other = (((to[2] * side) + to[1]) * row) + (to[0] / 2);
      if (std::cmp_less(other, atoms)) crystal.neighbours[(atom * kListLength) + count++] = other;
    }
    crystal.counts[atom] = static_cast<int>(count);
  }
  return crystal;
}

/// What one atom should get in one replica.
struct Result {
  std::array<Near, kAxes> force{};
  Near energy;
};

struct Reference {
  const Crystal* crystal;
  Input<float> displacements;
  double sigma;
  double epsilon;

  [[nodiscard]] double position(std::size_t atom, std::size_t axis, std::size_t replica) const {
    return double{crystal->sites[(axis * crystal->counts.size()) + atom]} +
           displacements[(atom * kComponents) + (axis * kCopies) + replica];
  }

  [[nodiscard]] Result at(std::size_t atom, std::size_t replica) const {
    const std::array own{position(atom, 0, replica), position(atom, 1, replica),
                         position(atom, 2, replica)};
    // Rounding two positions moves r by up to 2 * sqrt(3) roundings of the largest coordinate. With
    // r >= 0.7 and a 13th power, that is a factor of 65. The constant is the contract's 2e-5, and
    // 1e-5 for the products and the sum.
    const double share = 3e-5 + (65 * kFloatRounding * (std::ranges::max(own) + kCutoff));

    Result result;
    for (std::size_t k = 0; std::cmp_less(k, crystal->counts[atom]); ++k) {
      const auto other = static_cast<std::size_t>(crystal->neighbours[(atom * kListLength) + k]);
      const std::array d{own[0] - position(other, 0, replica), own[1] - position(other, 1, replica),
                         own[2] - position(other, 2, replica)};
      const double r = std::sqrt((d[0] * d[0]) + (d[1] * d[1]) + (d[2] * d[2]));
      const bool may_count = std::abs(r - kCutoff) <= 1e-4;
      if (r >= kCutoff && !may_count) continue;
      const double doubt = may_count ? 1 : share;

      const double cube = sigma * sigma * sigma / (r * r * r);
      const double sixth = cube * cube;
      const double twelfth = sixth * sixth;
      for (std::size_t axis = 0; axis < kAxes; ++axis) {
        Near& force = result.force.at(axis);
        force.value += 24 * epsilon * ((2 * twelfth) - sixth) * d.at(axis) / (r * r);
        force.tolerance += doubt * 24 * epsilon * ((2 * twelfth) + sixth) / r;
      }
      result.energy.value += 2 * epsilon * (twelfth - sixth);
      result.energy.tolerance += doubt * 2 * epsilon * (twelfth + sixth);
    }
    return result;
  }
};

void evaluate(Gpu& gpu, const Crystal& crystal) {
  const std::size_t atoms = crystal.counts.size();
  const auto sites = gpu.input("sites", crystal.sites);
  const auto displacements = gpu.input("displacements", uniform(atoms * kComponents, -0.1F, 0.1F));
  const auto neighbours = gpu.input("neighbours", crystal.neighbours);
  const auto counts = gpu.input("neighbour_counts", crystal.counts);
  const auto forces = gpu.output<float>("forces", atoms * kComponents);
  const auto energies = gpu.output<float>("energies", atoms * kCopies);
  const auto total_energy = gpu.output<long long>("total_energy", 1);
  const auto scratch = gpu.output<float>("scratch", atoms * kComponents);
  const float sigma = gpu.draw(0.9F, 1.1F);
  const float epsilon = gpu.draw(0.5F, 2.0F);

  gpu.solve(Args{sites, displacements, neighbours, counts, forces, energies, total_energy, scratch,
                 static_cast<int>(atoms), sigma, epsilon});

  const Reference reference{&crystal, displacements, sigma, epsilon};
  EXPECT_THAT(forces, MatchesRows(kComponents, [&](std::size_t atom, std::span<Near> expected) {
                for (std::size_t replica = 0; replica < kCopies; ++replica) {
                  const Result result = reference.at(atom, replica);
                  for (std::size_t axis = 0; axis < kAxes; ++axis) {
                    expected[(axis * kCopies) + replica] = result.force.at(axis);
                  }
                }
              }));
  EXPECT_THAT(energies, MatchesElements([&](std::size_t i) {
                return reference.at(i / kCopies, i % kCopies).energy;
              }));

  // The total is defined by the energies that were just checked, so it can be exact.
  const std::vector<float> parts = atoms > 0 ? energies.read() : std::vector<float>{};
  EXPECT_THAT(total_energy, MatchesElements([&](std::size_t) {
                unsigned long long sum = 0;  // Wrong energies may overflow it.
                for (const float part : parts) {
                  sum += static_cast<unsigned long long>(std::llrint(part * kUnitsPerEnergy));
                }
                return static_cast<long long>(sum);
              }));
}

void evaluate_crystal(Gpu& gpu, std::size_t atoms) {
  // The timed samples share one crystal, which takes longer to make than they take to run.
  thread_local Crystal crystal;
  if (crystal.counts.size() != atoms) crystal = crystal_of(atoms);
  evaluate(gpu, crystal);
}

/// Shuffles each list, and keeps a drawn part of it.
Crystal with_drawn_lists(Gpu& gpu, Crystal crystal) {
  std::mt19937_64 random(gpu.draw(0U, ~0U));
  for (std::size_t atom = 0; atom < crystal.counts.size(); ++atom) {
    int& count = crystal.counts[atom];
    const auto list = std::span(crystal.neighbours).subspan(atom * kListLength);
    std::ranges::shuffle(list.first(static_cast<std::size_t>(count)), random);
    count = gpu.draw(0, count);
  }
  return crystal;
}

using MolecularDynamics = SizedLessonTest<>;
TEST_P(MolecularDynamics, MatchesReference) { evaluate_crystal(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, MolecularDynamics,
                         testing::Values(0, 1, 2, 9, 33, 131, 2048, 4099));

using Crystals = LessonTest;
TEST_F(Crystals, DrawnSize) { evaluate_crystal(gpu, gpu.draw<std::size_t>(3, 32)); }
TEST_F(Crystals, DrawnLargeSize) { evaluate_crystal(gpu, gpu.draw<std::size_t>(1500, 3000)); }
TEST_F(Crystals, DrawnLists) { evaluate(gpu, with_drawn_lists(gpu, crystal_of(41))); }
TEST_F(Crystals, ManyDrawnLists) { evaluate(gpu, with_drawn_lists(gpu, crystal_of(3001))); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An atom needs so much work that the SMs set the size, and not the memory.
  constexpr std::size_t kAtomsPerMultiprocessor = 256;
  constexpr std::size_t kAtomBytes = 4 * ((2 * kComponents) + kCopies + kListLength + kAxes + 1);
  // Atoms near the surface have short lists. A pair takes about 16 instructions, or 24 operations.
  constexpr double kPairs = 48 * kReplicas;
  return {.problem = evaluate_crystal,
          .size = std::min((capacity.multiprocessors * kAtomsPerMultiprocessor) - 1,
                           capacity.items(kAtomBytes + (4 * kComponents))),
          .bytes_per_item = kAtomBytes,
          .operations_per_item = 24 * kPairs,
          .arithmetic = {"fp32", 16 * kPairs},
          .largest = kMostAtoms};
}
