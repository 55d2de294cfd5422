// The forces and the energy of many replicas of one crystal. A thread has four replicas of one
// atom, so every access is 16 bytes wide, and a list is read once for all four.
#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kPlaceThreads = 256;
constexpr int kForceThreads = 1024;  // Atoms that are close share neighbours, which L1 then holds.
constexpr int kUnroll = 2;
constexpr int kWidth = 4;
constexpr int kLanesPerAtom = kReplicas / kWidth;

// One value for each of a thread's replicas.
struct alignas(16) Four {
  float at[kWidth];
};

__device__ Four load_four(const float* from) { return *reinterpret_cast<const Four*>(from); }
__device__ void store_four(float* to, Four values) { *reinterpret_cast<Four*>(to) = values; }

// An atom's position is its site in the lattice, plus its displacement in this replica.
__global__ void place_atoms(const Args args) {
  const int i = blockIdx.x * kPlaceThreads + threadIdx.x;
  if (i == 0) *args.total_energy = 0;
  const int atom = i / (kAxes * kLanesPerAtom);
  const int axis = i / kLanesPerAtom % kAxes;
  if (atom >= args.atom_count) return;

  const float site = args.sites[axis * args.atom_count + atom];
  Four position = load_four(args.displacements + i * kWidth);
  for (float& each : position.at) each += site;
  store_four(args.scratch + i * kWidth, position);
}

// One instruction. __fdividef takes more, to allow for values near 0, which cannot occur here.
__device__ float reciprocal(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

// Stores the forces and the energies of one atom in four replicas. Returns the sum of those
// energies in fixed point.
__device__ long long compute_atom(int atom, int first_replica, const Args& args) {
  const float* positions = args.scratch + first_replica;
  const int* neighbours = args.neighbours + atom * kMostNeighbours;
  const int count = args.neighbour_counts[atom];
  const float sigma_squared = args.sigma * args.sigma;
  const float sigma_sixth = sigma_squared * sigma_squared * sigma_squared;

  Four own[kAxes];
  for (int axis = 0; axis < kAxes; ++axis) {
    own[axis] = load_four(positions + component_index(atom, axis, 0));
  }

  // The constant factors are applied once, after the loop.
  Four force[kAxes] = {};
  Four sixths = {};    // The sum of 1 / r^6.
  Four twelfths = {};  // The sum of 1 / r^12.
#pragma unroll kUnroll
  for (int k = 0; k < count; ++k) {
    const float* neighbour = positions + component_index(neighbours[k], 0, 0);
    Four other[kAxes];
    for (int axis = 0; axis < kAxes; ++axis) other[axis] = load_four(neighbour + axis * kReplicas);

    for (int i = 0; i < kWidth; ++i) {
      float d[kAxes];
      for (int axis = 0; axis < kAxes; ++axis) d[axis] = own[axis].at[i] - other[axis].at[i];
      const float distance_squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];

      // A neighbour beyond the cutoff adds 0, so the loop needs no branch.
      const float inverse = reciprocal(distance_squared);
      const float second = distance_squared < kCutoff * kCutoff ? inverse : 0;
      const float fourth = second * second;
      const float sixth = fourth * second;
      const float push = fourth * fourth * (2 * sigma_sixth * sixth - 1);
      for (int axis = 0; axis < kAxes; ++axis) force[axis].at[i] += push * d[axis];
      sixths.at[i] += sixth;
      twelfths.at[i] += sixth * sixth;
    }
  }

  const float scale = args.epsilon * sigma_sixth;
  for (int axis = 0; axis < kAxes; ++axis) {
    for (float& each : force[axis].at) each *= 24 * scale;
    store_four(args.forces + component_index(atom, axis, first_replica), force[axis]);
  }
  Four energy;
  long long sum = 0;
  for (int i = 0; i < kWidth; ++i) {
    energy.at[i] = 2 * scale * (sigma_sixth * twelfths.at[i] - sixths.at[i]);
    sum += llrintf(energy.at[i] * kUnitsPerEnergy);
  }
  store_four(args.energies + atom * kReplicas + first_replica, energy);
  return sum;
}

__global__ void __launch_bounds__(kForceThreads) compute_forces_and_energy(const Args args) {
  const int i = blockIdx.x * kForceThreads + threadIdx.x;
  const int atom = i / kLanesPerAtom;
  long long sum = atom < args.atom_count ? compute_atom(atom, i % kLanesPerAtom * kWidth, args) : 0;

  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0u, sum, distance);
  }
  __shared__ long long warp_sums[kForceThreads / kWarp];
  if (threadIdx.x % kWarp == 0) warp_sums[threadIdx.x / kWarp] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < kForceThreads / kWarp; ++warp) sum += warp_sums[warp];
  // CUDA adds 64-bit integers atomically only as unsigned, which gives the same bits.
  atomicAdd(reinterpret_cast<unsigned long long*>(args.total_energy), sum);
}

// At least one block, so that the total is written even if there are no atoms.
static int blocks_for(int threads, int threads_per_block) {
  return max((threads + threads_per_block - 1) / threads_per_block, 1);
}

void solve(const Args& args, cudaStream_t stream) {
  const int threads = args.atom_count * kLanesPerAtom;
  place_atoms<<<blocks_for(threads * kAxes, kPlaceThreads), kPlaceThreads, 0, stream>>>(args);
  compute_forces_and_energy<<<blocks_for(threads, kForceThreads), kForceThreads, 0, stream>>>(args);
}
