#pragma once

#include <cuda/functional>

/// Lets Thrust take its bulk-copy path, in the versions that have one.
template <class Function>
auto fastest(Function function) {
#if CCCL_VERSION >= 2008000
  return cuda::proclaim_copyable_arguments(function);
#else
  return function;
#endif
}
