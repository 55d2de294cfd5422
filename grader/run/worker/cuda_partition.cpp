#include "worker/cuda_partition.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <vector>

#include "protocol/device.h"

namespace clinic {
namespace {

/// 0 for the whole card, and -1 for a value that is no number of SMs.
int partition_size() {
  const char* variable = std::getenv("KERNEL_CLINIC_MULTIPROCESSORS");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return 0;
  int count = 0;
  const auto* const end = std::from_chars(text.begin(), text.end(), count).ptr;
  return end == text.end() && count > 0 ? count : -1;
}

[[noreturn]] void refuse(const std::string& why) {
  throw DeviceError("KERNEL_CLINIC_MULTIPROCESSORS cannot be used: " + why);
}

#if CUDA_VERSION >= 12040
/// By name, since the worker must start where there is no driver.
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  auto* function = reinterpret_cast<Function*>(::dlsym(driver, name));
  if (function == nullptr) refuse("it needs a driver for CUDA 12.4 or later");
  if (const CUresult error = function(arguments...); error != CUDA_SUCCESS) {
    refuse(std::string(name) + " gave error " + std::to_string(error));
  }
}
#define CLINIC_DRIVER(name, ...) call_driver<decltype(name)>(#name, __VA_ARGS__)

void enter_green_context(unsigned wanted) {
  CUdevResource whole{};
  CLINIC_DRIVER(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
  CUdevResource part{};
  unsigned parts = 1;
  CLINIC_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr, 0U, wanted);
  if (part.sm.smCount != wanted) {
    refuse("the nearest partition that this card allows has " + std::to_string(part.sm.smCount) +
           " SMs");
  }
  CUdevResourceDesc description{};
  CLINIC_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1U);
  CUgreenCtx green{};
  CLINIC_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CUcontext context{};
  CLINIC_DRIVER(cuCtxFromGreenCtx, &context, green);
  CLINIC_DRIVER(cuCtxSetCurrent, context);
}
#else
void enter_green_context(unsigned /*wanted*/) { refuse("it needs CUDA 12.4 or later"); }
#endif

std::mutex graph_ends_mutex;
std::vector<cudaEvent_t>
    graph_ends;  ///< Of the graphs launched in a partition since the last wait.

template <class Function>
Function* runtimes_own(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

std::string partition_suffix() {
  const int size = partition_size();
  if (size < 0) refuse("it must be a number of SMs, such as 24");
  return size > 0 ? " (" + std::to_string(size) + " SMs)" : "";
}

void enter_partition() {
  if (const int size = partition_size(); size > 0) enter_green_context(static_cast<unsigned>(size));
}

}  // namespace clinic

// CUDA counts the whole card's SMs even in a partition. Modules find this function before CUDA's.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  static auto* const real =
      clinic::runtimes_own<decltype(cudaDeviceGetAttribute)>("cudaDeviceGetAttribute");
  const cudaError_t error = real(value, which, device);
  if (error == cudaSuccess && which == cudaDevAttrMultiProcessorCount &&
      clinic::partition_size() > 0) {
    *value = clinic::partition_size();
  }
  return error;
}

// In a green context, CUDA's wait for the device ends while a graph still runs. So each graph is
// followed by an event, and the wait includes those.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  static auto* const real = clinic::runtimes_own<decltype(cudaGraphLaunch)>("cudaGraphLaunch");
  const cudaError_t error = real(graph, stream);
  if (error != cudaSuccess || clinic::partition_size() == 0) return error;
  const std::scoped_lock lock(clinic::graph_ends_mutex);
  cudaEvent_t& end = clinic::graph_ends.emplace_back();
  cudaEventCreateWithFlags(&end, cudaEventDisableTiming);
  return cudaEventRecord(end, stream);
}

extern "C" cudaError_t cudaDeviceSynchronize() {  // NOLINT(readability-identifier-naming)
  static auto* const real =
      clinic::runtimes_own<decltype(cudaDeviceSynchronize)>("cudaDeviceSynchronize");
  const std::scoped_lock lock(clinic::graph_ends_mutex);
  for (cudaEvent_t end : clinic::graph_ends) {
    cudaEventSynchronize(end);
    cudaEventDestroy(end);
  }
  clinic::graph_ends.clear();
  return real();
}
