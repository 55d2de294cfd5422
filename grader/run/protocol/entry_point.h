#pragma once

namespace clinic {

/// `void solve(const Args&, cudaStream_t)` as the linker spells it: the same in every lesson.
constexpr const char* kSolveSymbol = "_Z5solveRK4ArgsP11CUstream_st";

/// What every worker says in place of resetting its device.
constexpr const char* kResetRefusal =
    "solve() called cudaDeviceReset, which frees the lesson's buffers with the answer in them. "
    "Remove that call";

}  // namespace clinic
