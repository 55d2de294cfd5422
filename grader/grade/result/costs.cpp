#include "result/costs.h"

#include <algorithm>

namespace clinic {
namespace {

/// Cards run above their nominal clocks, and their SMs differ.
constexpr double kMostGainOverNominal = 1.2;

double cycles_on_each(const KernelCost& cost) {
  return cost.cycles / static_cast<double>(cost.multiprocessors);
}

/// Hopper's DRAM gives no more than 12 to 16 bytes a cycle for each of the card's SMs, idle or not.
bool waited_for_dram(const KernelCost& cost, std::size_t multiprocessors) {
  constexpr double kBytesACycle = 12;
  return cost.dram_bytes >=
         kBytesACycle * cycles_on_each(cost) * static_cast<double>(multiprocessors);
}

}  // namespace

double Costs::seconds_on(const CardFigures& card, const KernelCost& cost) const {
  const double scale =
      in_cache ? static_cast<double>(cached_problem_bytes(card.l2_bytes)) / bytes : 1;
  const double link_growth =
      link_bytes > 0 ? link_bytes / card.link_bytes_per_second / link_seconds : 1;
  // A kernel that left SMs idle has no use for more of them.
  const std::size_t used = cost.multiprocessors < multiprocessors
                               ? std::min(cost.multiprocessors, card.multiprocessors)
                               : card.multiprocessors;
  const double on_sms = cost.cycles / (static_cast<double>(used) * card.clock_hertz);
  // As much of the other time as a copy in each direction takes is put down to the link.
  const double copying = std::min(cost.other_seconds, 2 * link_seconds);
  return kLaunchSeconds + cost.other_seconds + ((link_growth - 1) * copying) +
         (scale * std::max(on_sms, cost.dram_bytes / card.copy_bytes_per_second));
}

double Costs::speedup_on(const CardFigures& card) const {
  const double on_link = link_bytes / card.link_bytes_per_second;
  const double on_tensor_cores = tensor_instructions / (card.tensor_lanes * card.clock_hertz *
                                                        static_cast<double>(card.multiprocessors));
  return seconds_on(card, starter) / std::max({seconds_on(card, plain), on_tensor_cores, on_link});
}

double Costs::speedup_beside(const Timing& timing) const {
  const double like_the_starter = (timing.baseline.kernel_seconds() - kLaunchSeconds) *
                                  cycles_on_each(plain) / cycles_on_each(starter);
  // A starter that uses one SM, or queues for one lock, is no slower on a small card. Its cure is.
  const double scale = operations > 0 ? timing.operations / operations : timing.bytes / bytes;
  const double on_sms = plain.cycles * scale / timing.cycles_per_second *
                        std::max(1.0, unit_lanes / timing.unit_lanes) / kMostGainOverNominal;
  // If both only waited for DRAM, their cycles are no bound on a card whose DRAM is faster.
  const bool follows_dram =
      waited_for_dram(starter, multiprocessors) && waited_for_dram(plain, multiprocessors);
  const double work = follows_dram ? like_the_starter : std::max(like_the_starter, on_sms);
  const double kernels =
      std::max(kLaunchSeconds + work, timing.bytes / timing.memory_bytes_per_second());
  // What is not kernels is the host's work or the link's, so it grows as the worse of them does.
  double other_growth = 0;
  if (starter.other_seconds > 0)
    other_growth = timing.baseline.other_seconds / starter.other_seconds;
  if (link_seconds > 0) other_growth = std::max(other_growth, timing.link_seconds / link_seconds);
  return timing.baseline.seconds / (kernels + (other_growth * plain.other_seconds));
}

}  // namespace clinic
