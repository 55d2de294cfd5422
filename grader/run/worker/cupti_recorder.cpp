#include "worker/cupti_recorder.h"

#include <cupti.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "support/demangle.h"

namespace clinic {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 16;
constexpr std::size_t kLongestKernelName = 200;
constexpr std::array kKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                            CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI's callbacks carry no context, and may come on a thread of its own.
std::mutex recorded_mutex;
std::vector<Operation> recorded;

std::string kernel_name_of(const char* symbol) {
  return symbol == nullptr ? "" : demangled(symbol).substr(0, kLongestKernelName);
}

template <class Record>
Operation interval_of(const Record& record) {
  return {record.start, record.end, record.streamId, 0, std::nullopt};
}

// These record versions are in every CUDA 12 and 13; later ones only add fields at the end.
std::optional<Operation> decode(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    Operation operation = interval_of(kernel);
    operation.launch = Launch{
        .kernel = kernel_name_of(kernel.name),
        .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
        .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
        .registers = kernel.registersPerThread,
        .shared_bytes = static_cast<std::size_t>(kernel.staticSharedMemory) +
                        static_cast<std::size_t>(kernel.dynamicSharedMemory),
        .local_bytes = kernel.localMemoryPerThread,
    };
    return operation;
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    Operation operation = interval_of(copy);
    if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
        copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH) {
      operation.bytes_to_host = copy.bytes;
    }
    if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) operation.bytes_from_host = copy.bytes;
    operation.is_pageable = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                            copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    return operation;
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    return interval_of(*reinterpret_cast<const CUpti_ActivityMemset4*>(record));
  }
  return std::nullopt;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
  *bytes = kBufferBytes;
  *most_records = 0;
}

void CUPTIAPI collect_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                             std::size_t /*bytes*/, std::size_t used_bytes) {
  const std::scoped_lock lock(recorded_mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
    if (auto operation = decode(record)) recorded.push_back(std::move(*operation));
  }
  std::free(buffer);
}

}  // namespace

std::optional<CuptiRecorder> CuptiRecorder::start(cudaStream_t own_stream) {
  std::uint32_t stream_id = 0;
  const bool started =
      cuptiActivityRegisterCallbacks(lend_buffer, collect_buffer) == CUPTI_SUCCESS &&
      std::ranges::all_of(kKinds,
                          [](auto kind) { return cuptiActivityEnable(kind) == CUPTI_SUCCESS; }) &&
      cuptiGetStreamIdEx(nullptr, own_stream, 0, &stream_id) == CUPTI_SUCCESS;
  if (!started) return std::nullopt;
  return CuptiRecorder(stream_id);
}

std::vector<Operation> CuptiRecorder::take() const {
  std::size_t dropped = 0;
  if (cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != CUPTI_SUCCESS ||
      cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped) != CUPTI_SUCCESS || dropped > 0) {
    throw DeviceError("CUPTI lost its records of the GPU's work");
  }
  const std::scoped_lock lock(recorded_mutex);
  std::erase_if(recorded, [this](const Operation& each) { return each.stream == own_stream_; });
  return std::exchange(recorded, {});
}

std::uint64_t CuptiRecorder::now_ns() {
  std::uint64_t time = 0;
  cuptiGetTimestamp(&time);
  return time;
}

void CuptiRecorder::stop() {
  for (const CUpti_ActivityKind kind : kKinds) cuptiActivityDisable(kind);
}

}  // namespace clinic
