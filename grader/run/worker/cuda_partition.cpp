#include "worker/cuda_partition.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "protocol/device.h"

namespace clinic {
namespace {

CUcontext primary_context = nullptr;  ///< Is set only in a partition.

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

/// By name, since the worker must start where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<Function*>(::dlsym(driver, name));
}

/// Returns the one that was current.
CUcontext make_current(CUcontext context) {
  CUcontext before = nullptr;
  driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&before);
  driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent")(context);
  return before;
}

#if CUDA_VERSION >= 12040
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  auto* function = driver_function<Function>(name);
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
  CLINIC_DRIVER(cuCtxGetCurrent, &primary_context);
  CLINIC_DRIVER(cuCtxSetCurrent, context);
}
#else
void enter_green_context(unsigned /*wanted*/) { refuse("it needs CUDA 12.4 or later"); }
#endif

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
  static auto* const real = reinterpret_cast<decltype(&cudaDeviceGetAttribute)>(
      ::dlsym(RTLD_NEXT, "cudaDeviceGetAttribute"));
  const cudaError_t error = real(value, which, device);
  if (error == cudaSuccess && which == cudaDevAttrMultiProcessorCount &&
      clinic::partition_size() > 0) {
    *value = clinic::partition_size();
  }
  return error;
}

// A green context's own wait can end while a graph still runs. The primary one's covers all work.
extern "C" cudaError_t cudaDeviceSynchronize() {  // NOLINT(readability-identifier-naming)
  static auto* const real = reinterpret_cast<decltype(&cudaDeviceSynchronize)>(
      ::dlsym(RTLD_NEXT, "cudaDeviceSynchronize"));
  if (clinic::primary_context == nullptr) return real();
  CUcontext own = clinic::make_current(clinic::primary_context);
  const cudaError_t error = real();
  clinic::make_current(own);
  return error;
}
