// Shows that clock64() can measure a latency, and cannot measure a kernel's time.
// The lesson's README has the command that runs it.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

constexpr int kLoads = 4096;
constexpr unsigned kWordsInLine = 128 / sizeof(unsigned);

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

// Each load gives the address of the next, so they cannot overlap, and the time for each is the
// latency. The first pass is not timed: it fills whichever cache the ring fits in.
__device__ void chase(const unsigned* ring, unsigned warming_loads, long long* result) {
  unsigned at = 0;
  for (unsigned load = 0; load < warming_loads; ++load) at = ring[at];
  const long long start = clock64();
#pragma unroll 16
  for (int load = 0; load < kLoads; ++load) at = ring[at];
  result[1] = at;  // The clock must not be read before the last load returns.
  result[0] = clock64() - start;
}

__global__ void chase_global(const unsigned* ring, unsigned warming_loads, long long* result) {
  chase(ring, warming_loads, result);
}

__global__ void chase_shared(long long* result) {
  __shared__ unsigned ring[kWordsInLine];
  for (unsigned at = 0; at < kWordsInLine; ++at) ring[at] = (at + 1) % kWordsInLine;
  chase(ring, kWordsInLine, result);
}

double cycles_for_each_load(const long long* result) {
  long long cycles = 0;
  check(cudaGetLastError());
  check(cudaMemcpy(&cycles, result, sizeof cycles, cudaMemcpyDeviceToHost));
  return static_cast<double>(cycles) / kLoads;
}

// A ring through every cache line of so many bytes, in an order that no prefetcher can predict.
double global_latency(std::size_t bytes, bool warm, long long* result) {
  std::vector<unsigned> lines(bytes / 128);
  std::iota(lines.begin(), lines.end(), 0);
  std::shuffle(lines.begin(), lines.end(), std::mt19937());
  std::vector<unsigned> words(bytes / sizeof(unsigned));
  for (std::size_t k = 0; k < lines.size(); ++k) {
    words[lines[k] * kWordsInLine] = lines[(k + 1) % lines.size()] * kWordsInLine;
  }

  unsigned* ring = nullptr;
  check(cudaMalloc(&ring, bytes));
  check(cudaMemcpy(ring, words.data(), bytes, cudaMemcpyHostToDevice));
  chase_global<<<1, 1>>>(ring, warm ? lines.size() : 0, result);
  const double cycles = cycles_for_each_load(result);
  check(cudaFree(ring));
  return cycles;
}

// Every thread times its own work. The SM's clock keeps counting while other warps run.
__global__ void time_each_thread(float factor, unsigned long long* sum,
                                 unsigned long long* longest) {
  const long long start = clock64();
  float value = threadIdx.x;
  for (int step = 0; step < 20'000; ++step) value = value * factor + 1;
  const unsigned long long cycles = clock64() - start + (value < 0);
  atomicAdd(sum, cycles);
  atomicMax(longest, cycles);
}

void print_thread_times(int blocks, int threads, unsigned long long* counters) {
  check(cudaMemset(counters, 0, 2 * sizeof *counters));
  time_each_thread<<<blocks, threads>>>(0.5f, counters, counters + 1);
  check(cudaGetLastError());
  unsigned long long cycles[2];
  check(cudaMemcpy(cycles, counters, sizeof cycles, cudaMemcpyDeviceToHost));
  std::printf("  %7d %15llu %15llu %19llu\n", blocks * threads, cycles[0] / (blocks * threads),
              cycles[1], cycles[0]);
}

int main() {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  long long* result = nullptr;
  check(cudaMalloc(&result, 2 * sizeof *result));

  std::printf("%s\n\nCycles from one load to the next, with the arithmetic on its address:\n",
              card.name);
  chase_shared<<<1, 1>>>(result);
  std::printf("  shared memory %6.0f\n", cycles_for_each_load(result));
  std::printf("  L1            %6.0f\n", global_latency(8 << 10, true, result));
  std::printf("  L2            %6.0f\n",
              global_latency(std::min(card.l2CacheSize / 2, 4 << 20), true, result));
  std::printf("  DRAM          %6.0f\n",
              global_latency(std::size_t{8} * card.l2CacheSize, false, result));

  std::printf(
      "\nThe same work in each thread, in cycles. All start together, so the longest is about\n"
      "the kernel's time. The sum is no time at all.\n\n");
  std::printf("  %7s %15s %15s %19s\n", "threads", "mean", "longest", "sum");
  auto* counters = reinterpret_cast<unsigned long long*>(result);
  print_thread_times(1, 1, counters);
  print_thread_times(1, 128, counters);
  print_thread_times(card.multiProcessorCount, 1024, counters);
}
