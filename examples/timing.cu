// Times one kernel in four ways, and checks its answer. docs/timing.md explains each step.
//
//   nvcc -O3 -lineinfo -arch=native examples/timing.cu -o timing
//   ./timing [SAMPLES]
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), #call, __LINE__)

constexpr int kThreads = 256;
constexpr int kRepeats = 21;  // So that the median and the quartiles are among the times.
constexpr float kGain = 0.7f;
constexpr std::size_t kDefaultSamples = 100'000;
constexpr std::size_t kMostSamples = 1'000'000'000;

__global__ void amplify(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = kGain * in[i];
}

void check(cudaError_t error, const char* call, int line) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "Line %d: %s: %s\n", line, call, cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) { CHECK(cudaMalloc(&data_, count * sizeof(T))); }
  ~DeviceArray() { CHECK(cudaFree(data_)); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  T* data() const { return data_; }

 private:
  T* data_ = nullptr;
};

// How long the host spends in `work`, in microseconds.
template <class Work>
double time_on_host(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::micro>(stop - start).count();
}

// How long the GPU spends on `work` in each repeat, in microseconds, from the shortest to the
// longest. `prepare` is queued before each repeat, and is not timed.
template <class Prepare, class Work>
std::vector<double> time_on_gpu(Prepare prepare, Work work) {
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  std::vector<double> times;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    prepare();
    CHECK(cudaEventRecord(start));
    work();
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    times.push_back(1000.0 * milliseconds);
  }
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  std::sort(times.begin(), times.end());
  return times;
}

void print_times(const char* label, const std::vector<double>& sorted, std::size_t bytes_moved) {
  const double median = sorted[sorted.size() / 2];
  std::printf("%-24s%10.1f us, middle half %.1f to %.1f", label, median, sorted[sorted.size() / 4],
              sorted[3 * sorted.size() / 4]);
  if (median > 0) std::printf(", %.0f GB/s", bytes_moved / median / 1000);
  std::printf("\n");
}

std::size_t count_wrong(const std::vector<float>& in, const std::vector<float>& out) {
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const double expected = double{kGain} * in[i];
    // One rounding errs by at most 6e-8 of the value. A NaN fails this comparison.
    const bool is_right = std::abs(out[i] - expected) <= 1e-7 * std::abs(expected);
    if (!is_right) ++wrong;
  }
  return wrong;
}

std::size_t samples_from(int argc, char** argv) {
  if (argc == 1) return kDefaultSamples;
  char* end = nullptr;
  const std::size_t samples = std::strtoull(argv[1], &end, 10);
  if (argc == 2 && *end == '\0' && samples >= 1 && samples <= kMostSamples) return samples;
  std::fprintf(stderr, "Usage: %s [SAMPLES], from 1 to %zu\n", argv[0], kMostSamples);
  std::exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const std::size_t n = samples_from(argc, argv);
  const std::size_t array_bytes = n * sizeof(float);

  int l2_bytes = 0;
  CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
  const std::size_t filler_bytes = 2 * static_cast<std::size_t>(l2_bytes);
  const DeviceArray<char> filler(filler_bytes);
  const DeviceArray<float> in(n), out(n);

  std::vector<float> signal(n);
  for (std::size_t i = 0; i < n; ++i) signal[i] = std::sin(0.01 * i);
  CHECK(cudaMemcpy(in.data(), signal.data(), array_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(out.data(), 0xff, array_bytes));  // NaN, so that an unwritten result is wrong.

  const unsigned blocks = (n + kThreads - 1) / kThreads;
  const auto launch = [&] {
    amplify<<<blocks, kThreads>>>(in.data(), out.data(), n);
    CHECK(cudaGetLastError());
  };
  const auto launch_and_wait = [&] {
    launch();
    CHECK(cudaDeviceSynchronize());
  };
  const auto flush_l2 = [&] { CHECK(cudaMemsetAsync(filler.data(), 0, filler_bytes)); };
  // The flush keeps the GPU busy until the timed launch is queued. A short kernel alone would not.
  const auto warm_l2 = [&] {
    flush_l2();
    launch();
  };

  // Two wrong ways. These launches are also the warm-up.
  CHECK(cudaDeviceSynchronize());
  std::printf("%-24s%10.1f us\n", "host clock, first launch", time_on_host(launch_and_wait));
  std::printf("%-24s%10.1f us\n", "host clock, no wait", time_on_host(launch));

  // Two right ways. Each sample is read once and written once.
  print_times("events, warm L2", time_on_gpu(warm_l2, launch), 2 * array_bytes);
  print_times("events, cold L2", time_on_gpu(flush_l2, launch), 2 * array_bytes);

  std::vector<float> result(n);
  CHECK(cudaMemcpy(result.data(), out.data(), array_bytes, cudaMemcpyDeviceToHost));
  const std::size_t wrong = count_wrong(signal, result);
  std::printf("%zu of %zu results are wrong\n", wrong, n);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
