#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>

constexpr int kHeadSize = 64;
constexpr float kScale = 0.125F;  ///< `1 / sqrt(kHeadSize)`.

/// Attention, in which every token looks at every token. Each head is a problem of its own, with a
/// query, a key and a value for each token. All three are vectors of kHeadSize numbers.
///
///     score[i][j] = kScale * dot(queries[i], keys[j])
///     weight[i]   = softmax(score[i])
///     output[i]   = weight[i][0] * values[0] + weight[i][1] * values[1] + ...
///
/// Queries and keys hold numbers from -16 to 16, and values from -1 to 1.
///
/// Add up in single precision, in any order. A scaled query, a finished score and a weight may each
/// be rounded to half precision, and `__expf` is accurate enough.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. The four arrays have
/// the shape `[heads][tokens][kHeadSize]`, and `heads * tokens` is at most 2^19.
struct Args {
  const __half* queries;
  const __half* keys;
  const __half* values;
  __half* output;
  void* scratch;              ///< Yours to use or to ignore. It holds arbitrary values at first.
  std::size_t scratch_bytes;  ///< At least `6 * tokens * tokens`.
  int heads;                  ///< From 0 to 1024.
  int tokens;                 ///< A multiple of 16, from 16 to 4096.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
