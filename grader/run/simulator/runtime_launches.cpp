// The CUDA runtime's functions for modules, launches and errors.

#include "protocol/entry_point.h"
#include "simulator/faults.h"
#include "simulator/host.h"

using clinic::simulator::Host;
using clinic::simulator::Program;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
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
      {cudaErrorCooperativeLaunchTooLarge,
       {"cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"}},
      {cudaErrorIllegalState,
       {"cudaErrorIllegalState", "the stream is in the wrong state for this call"}},
      {cudaErrorHostMemoryAlreadyRegistered,
       {"cudaErrorHostMemoryAlreadyRegistered", "some of this memory is pinned already"}},
      {cudaErrorHostMemoryNotRegistered,
       {"cudaErrorHostMemoryNotRegistered", "this memory was not registered"}},
      {cudaErrorStreamCaptureUnsupported,
       {"cudaErrorStreamCaptureUnsupported",
        "this call is not allowed while a stream is captured"}},
      {cudaErrorStreamCaptureInvalidated,
       {"cudaErrorStreamCaptureInvalidated", "an earlier error spoilt the capture"}},
      {cudaErrorStreamCaptureMerge,
       {"cudaErrorStreamCaptureMerge", "the wait would merge two captures"}},
      {cudaErrorStreamCaptureUnmatched,
       {"cudaErrorStreamCaptureUnmatched", "the capture began in another stream"}},
      {cudaErrorStreamCaptureUnjoined,
       {"cudaErrorStreamCaptureUnjoined", "the capture ended before a forked stream was joined"}},
      {cudaErrorStreamCaptureIsolation,
       {"cudaErrorStreamCaptureIsolation", "a captured stream waits for work outside the capture"}},
      {cudaErrorStreamCaptureImplicit,
       {"cudaErrorStreamCaptureImplicit",
        "the default stream was used while a blocking stream is captured"}},
      {cudaErrorStreamCaptureWrongThread,
       {"cudaErrorStreamCaptureWrongThread", "the capture began in another thread"}},
      {cudaErrorCapturedEvent, {"cudaErrorCapturedEvent", "the event was recorded in a capture"}},
      {cudaErrorGraphExecUpdateFailure,
       {"cudaErrorGraphExecUpdateFailure", "the graph differs too much for an update"}},
      {cudaErrorInvalidSymbol, {"cudaErrorInvalidSymbol", "invalid device symbol"}},
      {cudaErrorInvalidDevice, {"cudaErrorInvalidDevice", "invalid device ordinal"}},
      {cudaErrorInvalidDeviceFunction,
       {"cudaErrorInvalidDeviceFunction", "invalid device function"}}};
  return words.contains(error) ? words.at(error) : ErrorWords{"cudaErrorUnknown", "unknown error"};
}

void register_symbol(void** module, const void* stand_in, const char* name, std::size_t bytes) {
  Host::instance().symbols[stand_in] = {reinterpret_cast<Program*>(module), name, bytes};
}

cudaError_t launch_with(const void* function, const Configuration& configuration, void** arguments,
                        bool is_cooperative) {
  const dim3 grid = configuration.grid;
  const dim3 block = configuration.block;
  const clinic::simulator::Shape shape{{grid.x, grid.y, grid.z},
                                       {block.x, block.y, block.z},
                                       configuration.shared_bytes,
                                       clinic::simulator::handle_of(configuration.stream),
                                       is_cooperative};
  return Host::serve([&](Host& host) { return host.launch(function, shape, arguments); });
}

/// Most attributes bear only on speed. A launch that may overlap the one before it waits for it.
bool is_cooperative(const cudaLaunchConfig_t& configuration) {
  bool cooperates = false;
  for (const cudaLaunchAttribute& each : std::span(configuration.attrs, configuration.numAttrs)) {
    if (each.id == cudaLaunchAttributeCooperative) cooperates = each.val.cooperative != 0;
    if (each.id == cudaLaunchAttributeClusterDimension)
      throw clinic::simulator::unsupported("clusters");
    if (each.id == cudaLaunchAttributeProgrammaticEvent)
      throw clinic::simulator::unsupported("events that a kernel records");
  }
  return cooperates;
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
                                     cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  if (configurations.empty()) return cudaErrorMissingConfiguration;
  *grid = configurations.back().grid;
  *block = configurations.back().block;
  *shared_bytes = configurations.back().shared_bytes;
  *stream = configurations.back().stream;
  configurations.pop_back();
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch_with(function, {grid, block, shared_bytes, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, std::size_t shared_bytes,
                                        cudaStream_t stream) {
  return launch_with(function, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* function,
                                void** arguments) {
  bool cooperates = false;
  Host::serve([&](Host&) {
    cooperates = is_cooperative(*how);
    return cudaSuccess;
  });
  return launch_with(function, {how->gridDim, how->blockDim, how->dynamicSmemBytes, how->stream},
                     arguments, cooperates);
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

cudaError_t cudaDeviceReset() {
  return Host::serve(
      [](Host&) -> cudaError_t { throw clinic::DeviceError(clinic::kResetRefusal); });
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name, misc-use-internal-linkage)
