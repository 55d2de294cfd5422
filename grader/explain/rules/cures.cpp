#include "rules/cures.h"

#include <algorithm>
#include <array>

namespace clinic {
namespace {

struct Cure {
  std::string_view fault;
  const char* for_authors;
  const char* for_callers =
      "Try another type, shape or layout of its arguments, or fuse it with its neighbours in a "
      "kernel of your own.";
};

constexpr const char* kLargerCalls =
    "Give it more work in each call, by batching small calls into one.";
constexpr const char* kSpreadIndices =
    "Spread the indices that it updates, or sort them and reduce by segment.";

constexpr std::array kCures{
    Cure{"debug_build", "Build without -G, with -lineinfo for the lines, and profile again.",
         "Use a release build of the library."},
    Cure{"idle_multiprocessors", "Split the work into many more blocks than the card has SMs.",
         kLargerCalls},
    Cure{"small_blocks", "Use blocks of 128 to 256 threads."},
    Cure{"low_occupancy",
         "Make each block need less of what limits it, so that more warps fit on an SM.",
         kLargerCalls},
    Cure{"tail_effect",
         "Use more and shorter blocks, or a grid that fills a whole number of waves.",
         "Change the batch size, so that the work fills whole waves."},
    Cure{"load_imbalance",
         "Split the long pieces of work among several blocks, or hand pieces out from a queue.",
         "Group inputs of similar length, or split the longest."},
    Cure{"uncoalesced_access",
         "Let neighbouring lanes take neighbouring addresses, through a tile of shared memory if "
         "need be. If they read a few fields of wide records, give each field an array of its own.",
         "Lay the data out so that it works along the last, contiguous dimension, and avoid "
         "transposed or strided views."},
    Cure{"narrow_access",
         "Load more at once, with a vector type, and use each value again from a register.",
         "Pass contiguous, aligned buffers whose rows are a multiple of 16 bytes."},
    Cure{"redundant_access", "Work in a local variable and store once, or use __restrict__."},
    Cure{"no_reuse",
         "Load each value once into a tile of shared memory or registers, and compute several "
         "results from it."},
    Cure{"bank_conflicts",
         "Pad each row by one word, or index so that neighbouring lanes take neighbouring words."},
    Cure{"shared_memory_throughput",
         "Compute several results in each thread, and use each loaded value several times from a "
         "register."},
    Cure{"local_memory",
         "Make every index into the array known at compile time, or keep fewer values alive."},
    Cure{"texture_fetches", "Use ordinary loads, which reach the same cache by a wider path."},
    Cure{"divergent_constant_loads",
         "Put the table in shared memory, or read it with ordinary loads."},
    Cure{"device_malloc",
         "Use a fixed array or one allocation made by the host, and print nothing."},
    Cure{"integer_division",
         "Divide by a constant or in 32 bits, or carry the quotient and remainder from step to "
         "step.",
         "Pass contiguous arrays of one shape, so that it need not work out indices."},
    Cure{"special_functions",
         "Use multiplies or a recurrence in its place, or an intrinsic such as __sinf, __expf or "
         "__fdividef where that is accurate enough.",
         "Use a cheaper operation, such as x * x for a power, or an approximate form."},
    Cure{"double_precision",
         "Write f after each literal, call the float functions, and keep double only where "
         "accuracy needs it.",
         "Pass float32 data in place of float64."},
    Cure{"no_tensor_cores", "Use cuBLAS, or nvcuda::wmma, for the matrix product.",
         "Use half, bfloat16 or TF32, with sizes that are multiples of 8."},
    Cure{"no_wgmma", "Use wgmma, with tiles that TMA copies, or cuBLAS.",
         "Use a version of the library that is built for sm_90a, with sizes that are multiples of "
         "8."},
    Cure{"unfused_arithmetic",
         "Regroup the sum so that each multiply feeds an add, which the compiler may not do for "
         "you."},
    Cure{"math_pipe", "Use another pipe, or instructions that do more each."},
    Cure{"divergence",
         "Give the lanes of a warp work that takes the same path and the same number of steps."},
    Cure{"dependent_arithmetic", "Give each thread several independent chains, or run more warps."},
    Cure{"barrier_stalls",
         "Give every thread more work between barriers, and use warp shuffles for the last steps."},
    Cure{"atomic_contention", "Combine values within each warp and block first.", kSpreadIndices},
    Cure{"lock_contention",
         "Combine values within each block, and use an atomic operation in place of the lock.",
         kSpreadIndices},
    Cure{
        "memory_latency",
        "Issue more loads before using the first, copy the next tile while working on this one, or "
        "run more warps.",
        kLargerCalls},

    Cure{"repeated_passes", "Do the work of several passes in one, while the data is on the chip."},
    Cure{"intermediate_arrays",
         "Fuse the kernels, and keep what they hand on in registers or shared memory."},

    Cure{"host_bound",
         "Profile the CPU's side, and move that work to the GPU or run it beside the kernels."},
    Cure{"transfer_bound",
         "Keep the data on the device between kernels, and copy less, in fewer pieces."},
    Cure{"pageable_copies", "Copy from pinned memory: cudaMallocHost, or pin_memory() in PyTorch."},
    Cure{"launch_overhead",
         "Fuse or batch the small kernels, do not wait for each, or replay them as a CUDA graph."},
    Cure{"no_overlap",
         "Split the work into pieces on several streams, with asynchronous copies from pinned "
         "memory."},
    Cure{"allocation_in_loop", "Allocate once before the loop, or use cudaMallocAsync's pool."},
};

const Cure* find_cure(const std::string& fault) {
  const auto* const found = std::ranges::find(kCures, fault, &Cure::fault);
  return found == kCures.end() ? nullptr : &*found;
}

}  // namespace

std::string cure_for(const std::string& fault) {
  const Cure* cure = find_cure(fault);
  return cure != nullptr ? cure->for_authors : "";
}

std::string advice_for_callers(const std::string& fault) {
  const Cure* cure = find_cure(fault);
  return cure != nullptr ? cure->for_callers : "";
}

double gain_from(double share) {
  constexpr double kMostGain = 100;
  return 1 / std::max(1 - share, 1 / kMostGain);
}

}  // namespace clinic
