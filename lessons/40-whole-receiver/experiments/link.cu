// The time that the link from the host needs for the timed problem's input. The lesson's README has
// the command that runs it.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../lesson.h"

constexpr int kIntervals = kMostIntervals - 1;
constexpr int kRepeats = 15;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

// Prints the median time of one copy, by the host's clock, as the grader times this lesson.
void time_copy(const char* what, void* device, const void* host, std::size_t bytes) {
  std::vector<double> seconds;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  const double median = seconds[kRepeats / 2];
  std::printf("  %-27s %6.1f MB %8.3f ms %6.1f GB/s\n", what, bytes / 1e6, median * 1e3,
              bytes / median / 1e9);
}

int main() {
  constexpr std::size_t kInputBytes =
      kIntervals * (kIntervalWords * sizeof(std::uint32_t) + kChannels * sizeof(Channel)) +
      kSatellites * kChips;

  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  void* device = nullptr;
  void* pinned = nullptr;
  check(cudaMalloc(&device, kInputBytes));
  check(cudaMallocHost(&pinned, kInputBytes));
  const std::vector<std::uint8_t> pageable(kInputBytes, 1);

  std::printf("%s\n\nOne copy to the device:\n", card.name);
  time_copy("the input, pinned", device, pinned, kInputBytes);
  time_copy("the input, pageable", device, pageable.data(), kInputBytes);
}
