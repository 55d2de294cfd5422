// Your receiver as a program of its own, so that `explain` can take its timeline. It correlates
// several recordings of noise, and checks no result. The lesson's README has the command.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "../whole_receiver.cu"

namespace experiment {

constexpr int kIntervals = kMostIntervals - 1;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T, class Make>
T* pinned(int count, Make make) {
  T* buffer = nullptr;
  check(cudaMallocHost(&buffer, count * sizeof(T)));
  std::generate_n(buffer, count, make);
  return buffer;
}

Args make_problem() {
  std::mt19937 generator;
  const auto draw = [&] { return static_cast<std::uint32_t>(generator()); };
  const auto draw_channel = [&] {
    return Channel{static_cast<int>(draw() % kSatellites), draw() % (1U * kChips << kChipBits),
                   261'800 + draw() % 201, draw(), draw()};
  };
  return {pinned<std::uint32_t>(kIntervals * kIntervalWords, draw),
          pinned<std::int8_t>(kSatellites * kChips, [&] { return draw() % 2 ? 1 : -1; }),
          pinned<Channel>(kIntervals * kChannels, draw_channel),
          pinned<Sums>(kIntervals * kChannels, [] { return Sums{}; }), kIntervals};
}

}  // namespace experiment

int main() {
  using Clock = std::chrono::steady_clock;
  const Args args = experiment::make_problem();
  cudaStream_t stream = nullptr;
  experiment::check(cudaStreamCreate(&stream));

  // The calls go on for a second, so that making the problem is a small part of the timeline.
  int calls = 0;
  const Clock::time_point start = Clock::now();
  std::chrono::duration<double> elapsed{};
  for (; elapsed.count() < 1; elapsed = Clock::now() - start, ++calls) {
    solve(args, stream);
    experiment::check(cudaGetLastError());
    experiment::check(cudaDeviceSynchronize());
  }
  std::printf("%d calls of solve, %.2f ms each\n", calls, elapsed.count() * 1e3 / calls);
}
