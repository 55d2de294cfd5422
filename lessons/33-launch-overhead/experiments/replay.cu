// What a step costs, by the host's clock, for three ways of launching the starter's kernel and an
// empty one. The addresses never change here. The lesson's README has the command that runs it.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../baseline.cu"

constexpr int kStates = 4000;
constexpr int kSteps = 1000;
constexpr int kBlocks = (kStates + kThreads - 1) / kThreads;
constexpr int kRepeats = 15;

__global__ void do_nothing(Args, int) {}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T>
T* random_on_device(int count, int limit) {
  static std::minstd_rand random;
  std::vector<int> values(count * sizeof(T) / sizeof(int));
  for (int& value : values) value = random() % limit;
  T* device = nullptr;
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemcpy(device, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

// The median time until the device is idle again, over the number of steps.
template <class Work>
double microseconds_a_step(Work work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto start = Clock::now();
    work();
    check(cudaDeviceSynchronize());
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  check(cudaGetLastError());
  std::sort(times.begin(), times.end());
  return times[kRepeats / 2] / kSteps;
}

void print_row(const char* name, void (*kernel)(Args, int), const Args& args, cudaStream_t stream) {
  const auto launch_steps = [&](bool waits) {
    for (int step = 0; step < kSteps; ++step) {
      kernel<<<kBlocks, kThreads, 0, stream>>>(args, step);
      if (waits) check(cudaStreamSynchronize(stream));
    }
  };
  const double with_waits = microseconds_a_step([&] { launch_steps(true); });
  const double without_waits = microseconds_a_step([&] { launch_steps(false); });

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_steps(false);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  const double replayed = microseconds_a_step([&] { check(cudaGraphLaunch(executable, stream)); });
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));

  std::printf("  %-12s %12.2f %12.2f %12.2f\n", name, with_waits, without_waits, replayed);
}

int main() {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  const Args args{.sources = random_on_device<int4>(kStates, kStates),
                  .penalties = random_on_device<int4>(kStates, 4096),
                  .levels = random_on_device<int>(kStates, 4096),
                  .first_costs = random_on_device<int>(kStates, 4096),
                  .signal = random_on_device<int>(kSteps, 4096),
                  .costs = random_on_device<int>(kSteps * kStates, 1),
                  .states = kStates,
                  .steps = kSteps};

  std::printf("%s\n\nMicroseconds a step, over %d steps:\n", card.name, kSteps);
  std::printf("  %-12s %12s %12s %12s\n", "kernel", "with waits", "no waits", "graph");
  print_row("advance", advance, args, stream);
  print_row("do_nothing", do_nothing, args, stream);
}
