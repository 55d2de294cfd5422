// The CUDA runtime's functions for modules, launches, streams and errors. All work is done at once,
// so streams and events have nothing to order.

#include "simulator/host.h"

using clinic::simulator::Host;
using clinic::simulator::Program;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
};

thread_local std::vector<Configuration> configurations;

struct ErrorWords {
  const char* name;
  const char* meaning;
};

ErrorWords words_for(cudaError_t error) {
  static const std::map<cudaError_t, ErrorWords> words{
      {cudaSuccess, {"cudaSuccess", "no error"}},
      {cudaErrorInvalidValue, {"cudaErrorInvalidValue", "invalid argument"}},
      {cudaErrorMemoryAllocation, {"cudaErrorMemoryAllocation", "out of memory"}},
      {cudaErrorInvalidConfiguration,
       {"cudaErrorInvalidConfiguration", "invalid configuration argument"}},
      {cudaErrorInvalidSymbol, {"cudaErrorInvalidSymbol", "invalid device symbol"}},
      {cudaErrorInvalidDevice, {"cudaErrorInvalidDevice", "invalid device ordinal"}},
      {cudaErrorInvalidDeviceFunction,
       {"cudaErrorInvalidDeviceFunction", "invalid device function"}}};
  return words.contains(error) ? words.at(error) : ErrorWords{"cudaErrorUnknown", "unknown error"};
}

void register_symbol(void** module, const void* stand_in, const char* name, std::size_t bytes) {
  Host::instance().symbols[stand_in] = {reinterpret_cast<Program*>(module), name, bytes};
}

template <class Handle>
cudaError_t make_handle(Handle* handle) {
  static char anything;
  *handle = reinterpret_cast<Handle>(&anything);
  return cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name, misc-use-internal-linkage): CUDA's names
extern "C" {

// The worker has just read the module's PTX, so the fat binary is not needed.
void** __cudaRegisterFatBinary(void*) {
  return reinterpret_cast<void**>(&Host::instance().programs.back());
}
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** module, const char* stand_in, char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  register_symbol(module, stand_in, name, 0);
}

void __cudaRegisterVar(void** module, const char* stand_in, char*, const char* name, int,
                       std::size_t bytes, int, int) {
  register_symbol(module, stand_in, name, bytes);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t) {
  configurations.push_back({grid, block, shared_bytes});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  if (configurations.empty()) return cudaErrorMissingConfiguration;
  *grid = configurations.back().grid;
  *block = configurations.back().block;
  *shared_bytes = configurations.back().shared_bytes;
  *stream = nullptr;
  configurations.pop_back();
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t) {
  return Host::serve([&](Host& host) {
    return host.launch(
        function, {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes}, arguments);
  });
}

// From CUDA 13 on, a launch takes these two steps.
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaGetLastError() { return std::exchange(Host::instance().last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return Host::instance().last_error; }
const char* cudaGetErrorName(cudaError_t error) { return words_for(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return words_for(error).meaning; }

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return make_handle(stream); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return make_handle(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamQuery(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return make_handle(event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return make_handle(event); }
cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0;
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name, misc-use-internal-linkage)
