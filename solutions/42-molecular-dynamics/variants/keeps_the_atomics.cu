// Coalesced loads, and products for powf. Every thread still adds to the total.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kAtomsPerBlock = 8;

// What one neighbour does to an atom.
struct Interaction {
  float push;  // The force, divided by the distance. It is positive if the atoms repel each other.
  float energy;
};

__device__ float3 load_vector(const float* vectors, int atom, int replica) {
  return {vectors[component_index(atom, 0, replica)], vectors[component_index(atom, 1, replica)],
          vectors[component_index(atom, 2, replica)]};
}

__device__ void store_vector(float* vectors, int atom, int replica, float3 vector) {
  vectors[component_index(atom, 0, replica)] = vector.x;
  vectors[component_index(atom, 1, replica)] = vector.y;
  vectors[component_index(atom, 2, replica)] = vector.z;
}

// Stage 1: an atom's position is its site in the lattice, plus its displacement in this replica.
__global__ void place_atoms(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  const std::size_t atom = i / (kAxes * kReplicas);
  const std::size_t axis = i / kReplicas % kAxes;
  if (atom >= args.atom_count) return;
  args.scratch[i] = args.sites[axis * args.atom_count + atom] + args.displacements[i];
}

// The Lennard-Jones potential.
__device__ Interaction interact(float distance_squared, const Args& args) {
  const float inverse = 1 / distance_squared;
  const float square = args.sigma * args.sigma * inverse;
  const float attraction = square * square * square;
  const float repulsion = attraction * attraction;
  return {24 * args.epsilon * (2 * repulsion - attraction) * inverse,
          4 * args.epsilon * (repulsion - attraction)};
}

// Stage 2: a pair is in the lists of both of its atoms, so a thread writes only its own results.
__global__ void compute_forces(const Args args) {
  const int atom = blockIdx.x * kAtomsPerBlock + threadIdx.y;
  const int replica = threadIdx.x;  // The lanes of a warp read neighbouring floats.
  if (atom >= args.atom_count) return;

  const float* positions = args.scratch;
  const float3 own = load_vector(positions, atom, replica);
  const int* neighbours = args.neighbours + atom * kMostNeighbours;
  const int count = args.neighbour_counts[atom];

  float3 force = {0, 0, 0};
  float energy = 0;
  for (int k = 0; k < count; ++k) {
    const float3 other = load_vector(positions, neighbours[k], replica);
    const float dx = own.x - other.x;
    const float dy = own.y - other.y;
    const float dz = own.z - other.z;
    const float distance_squared = dx * dx + dy * dy + dz * dz;
    if (distance_squared >= kCutoff * kCutoff) continue;

    const Interaction pair = interact(distance_squared, args);
    force.x += pair.push * dx;
    force.y += pair.push * dy;
    force.z += pair.push * dz;
    energy += pair.energy;
  }

  store_vector(args.forces, atom, replica, force);
  args.energies[atom * kReplicas + replica] = energy / 2;  // The other atom has the other half.
}

// A sum of integers does not depend on its order, so a run can be repeated exactly.
__device__ long long to_fixed_point(float energy) { return llrintf(energy * kUnitsPerEnergy); }

// CUDA adds 64-bit integers atomically only as unsigned, which gives the same bits.
__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

// Stage 3: the energy of all atoms in all replicas.
__global__ void sum_energy(const Args args) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= args.atom_count * kReplicas) return;
  add_to(args.total_energy, to_fixed_point(args.energies[i]));
}

static int blocks_for(int items, int items_per_block) {
  return (items + items_per_block - 1) / items_per_block;
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total_energy, 0, sizeof *args.total_energy, stream);
  if (args.atom_count == 0) return;
  const int all_atoms = args.atom_count * kReplicas;

  place_atoms<<<blocks_for(all_atoms * kAxes, kThreads), kThreads, 0, stream>>>(args);

  const dim3 threads(kReplicas, kAtomsPerBlock);
  compute_forces<<<blocks_for(args.atom_count, kAtomsPerBlock), threads, 0, stream>>>(args);

  sum_energy<<<blocks_for(all_atoms, kThreads), kThreads, 0, stream>>>(args);
}
