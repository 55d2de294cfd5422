// Faults that make warps wait: for each other, or for their own earlier instructions.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/metrics.h"
#include "protocol/counts.h"
#include "rules/rules.h"

namespace clinic {
namespace {

/// The share of the warps' time that they spent on the lines of this code.
double time_on_lines_of(const Code& code, const Profile& profile) {
  double samples = 0;
  for (const auto& [line, executed] : code.by_line(&Instruction::executed)) {
    // With no lines, the stall is charged to an instruction nearby, which cannot be told apart.
    if (executed > 0 && line.number > 0)
      samples += profile.code.on_line(line).sum(&Instruction::samples);
  }
  return samples / profile.code.sum(&Instruction::samples);
}

Evidence dependent_arithmetic(const Profile& profile) {
  const double waiting = profile.stalled({"wait"});
  const SourceLine line = profile.code.worst_line(&Instruction::samples);
  // Even independent instructions show some of this stall.
  return {
      waiting > 0.4 ? waiting * idleness(profile) : 0, line,
      fmt::format("{} is in a chain of instructions that each need the one before. Warps spend {} "
                  "of their time waiting for such results, and with {:.1f} warps to a scheduler "
                  "nothing fills the gaps.",
                  line_name(line), percent(waiting), profile[metric::kWarps] / 4)};
}

/// A warp that waits at a barrier is found at one of the next instructions.
SourceLine longest_awaited_barrier(const Code& code) {
  constexpr std::size_t kReach = 3;
  const std::vector<const Instruction*>& all = code.instructions();
  std::map<SourceLine, double> waits;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i]->is({"BAR"})) continue;
    for (std::size_t next = i; next < std::min(i + kReach, all.size()); ++next)
      waits[all[i]->line] += all[next]->samples;
  }
  const auto longest =
      std::ranges::max_element(waits, {}, [](const auto& each) { return each.second; });
  return longest != waits.end() && longest->second > 0 ? longest->first
                                                       : code.of({"BAR"}).worst_line();
}

Evidence barrier_stalls(const Profile& profile) {
  const Code barriers = profile.code.of({"BAR"});
  const double between = profile.code.executed() / barriers.executed();
  const auto for_frequent_barriers = [&](double weight) {
    return Evidence{
        weight, barriers.worst_line(),
        fmt::format("{} is a barrier, and a warp meets one every {:.0f} instructions. There is "
                    "little work between them.",
                    line_name(barriers.worst_line()), between)};
  };
  if (profile.is_simulated)
    return for_frequent_barriers(share_with(profile, 2 * barriers.executed()));
  const double waiting = profile.stalled({"barrier"});
  // Then the units are busy with the loop around the barrier, and the stall itself may be small.
  constexpr double kFewInstructions = 16;
  if (between <= kFewInstructions && idleness(profile) < 0.5)
    return for_frequent_barriers((1 - (between / (3 * kFewInstructions))) *
                                 (1 - std::fmax(profile.share(metric::kDramBusy), 0)));
  const SourceLine line = longest_awaited_barrier(profile.code);
  return {
      waiting > 0.3 ? waiting * idleness(profile) : 0, line,
      fmt::format("{} is a barrier, and warps spend {} of their time at barriers, waiting for the "
                  "few that have work. No unit is more than {} busy.",
                  line_name(line), percent(waiting), percent(1 - idleness(profile)))};
}

Evidence device_malloc(const Profile& profile) {
  // Calls into CUDA's own device library, whose instructions are counted but not listed.
  const Code calls = profile.code.where(
      [](const Instruction& each) { return each.mentions("CALL.ABS") && each.executed > 0; });
  const double elsewhere = 1 - (profile.code.executed() / profile[metric::kInstructions]);
  return {
      calls.executed() > 0 ? elsewhere : 0, calls.worst_line(),
      fmt::format("{} calls malloc, free or printf, and {} of all instructions are executed inside "
                  "such calls. Every thread competes for one heap, and what malloc returns is "
                  "global memory, scattered by thread.",
                  line_name(calls.worst_line()), percent(elsewhere))};
}

bool is_compare_and_swap(const Instruction& each) {
  return each.is({"ATOM", "ATOMG", "ATOMS"}) && each.mentions(".CAS");
}

Evidence lock_contention(const Profile& profile) {
  const Code attempts = profile.code.where(is_compare_and_swap);
  const double waiting = time_on_lines_of(profile.code.where([](const Instruction& each) {
    return is_compare_and_swap(each) || each.is({"NANOSLEEP"}) || each.mentions("SR_CLOCK");
  }),
                                          profile);
  return {
      attempts.executed() > 0 ? waiting : 0, attempts.worst_line(),
      fmt::format("{} tries a compare-and-swap until it succeeds, as a lock does, and warps spend "
                  "{} of their time on trying and backing off. Only one gets through at a time, "
                  "however the others wait.",
                  line_name(attempts.worst_line()), percent(waiting))};
}

Evidence atomic_contention(const Profile& profile) {
  const Code atomics = profile.code.where([](const Instruction& each) {
    return each.is({"RED", "REDG", "ATOM", "ATOMG"}) && !is_compare_and_swap(each);
  });
  if (profile.is_simulated) {
    const double count = atomics.sum(&Instruction::repeated);
    const SourceLine line = atomics.worst_line(&Instruction::repeated);
    return {share_with(profile, kTurnsOfAQueuedAtomic * count), line,
            fmt::format("{} makes {:.0f} atomic operations on one address, and the whole card does "
                        "those one at a time.",
                        line_name(line), count)};
  }
  // At one address, each takes a cycle or so.
  const double count = atomics.sum(&Instruction::lanes);
  const double part = std::min(count / profile[metric::kCycles], 1.0);
  return {
      part * idleness(profile), atomics.worst_line(),
      fmt::format(
          "{} makes {} atomic operations, one every {:.2g} ns, while the "
          "SMs and DRAM are at most {} busy. Those on one address are done one at a time.",
          line_name(atomics.worst_line()),
          count < 1e6 ? fmt::format("{:.0f}", count) : fmt::format("{:.1f} million", count / 1e6),
          profile[metric::kNanoseconds] / count, percent(1 - idleness(profile)))};
}

Evidence memory_latency(const Profile& profile) {
  constexpr double kBusyEnough = 0.75;
  const double waiting = profile.stalled({"long_scoreboard"});
  const SourceLine line = profile.code.worst_line(&Instruction::samples);
  // With one warp to a scheduler, no other's work hides a wait, however busy the units are.
  constexpr double kOneWarpEach = 4.5;
  const double hidden =
      profile[metric::kWarps] <= kOneWarpEach ? 0 : profile.busiest_unit().busy / kBusyEnough;
  return {waiting * (1 - hidden), line,
          fmt::format(
              "{} waits for loads. Warps spend {} of their time so, yet no unit is more than {} "
              "busy: with {:.0f} warps on an SM, too few bytes are in flight.",
              line_name(line), percent(waiting), percent(1 - idleness(profile)),
              profile[metric::kWarps])};
}

}  // namespace

std::vector<Rule> waiting_rules() {
  using namespace metric;
  return {{"dependent_arithmetic", dependent_arithmetic, {kHasStalls, kIssueBusy, kWarps}},
          {"barrier_stalls", barrier_stalls, {kHasStalls, kIssueBusy}, true},
          {"device_malloc", device_malloc, {kHasCounts, kInstructions}},
          {"lock_contention", lock_contention, {kHasCounts, kHasSamples}},
          {"atomic_contention",
           atomic_contention,
           {kHasCounts, kNanoseconds, kCycles, kIssueBusy},
           true},
          {"memory_latency", memory_latency, {kHasStalls, kL1Busy, kIssueBusy, kWarps}}};
}

}  // namespace clinic
