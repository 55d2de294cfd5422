// Faults in how a kernel uses global, shared, local, constant and texture memory.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/metrics.h"
#include "rules/rules.h"

namespace clinic {
namespace {

constexpr int kWordBits = 32;
constexpr double kNearlyAllHit = 0.9;
/// Below this, a unit is not what the kernel is waiting for.
constexpr double kSaturated = 0.6;
constexpr double kManyLoads = 8;

/// Waits cost nothing while the schedulers have other warps to run.
double waiting_on_memory(const Profile& profile) {
  return std::fmin(profile.stalled({"long_scoreboard", "short_scoreboard", "lg_throttle",
                                    "mio_throttle", "drain"}),
                   1 - profile.share(metric::kIssueBusy));
}

double if_saturated(double busy) { return busy >= kSaturated ? busy : 0; }

/// The share of L1's passes that go to shared memory.
double shared_part_of_l1(const Profile& profile) {
  const double shared = profile.code.sum(&Instruction::wavefronts);
  const double global = profile.global_accesses().sum(
      [](const Instruction& each) { return std::max(each.executed, each.sectors / 4); });
  return shared / (shared + global);
}

Evidence uncoalesced_access(const Profile& profile) {
  // Small pieces that hit in L1 waste instructions, not traffic.
  const bool pieces_hit = profile.is_simulated || profile.share(metric::kL1HitRate) > kNearlyAllHit;
  const auto excess = [&](const Instruction& each) {
    // Neighbouring words that start within a sector take five for four, and the next warp uses it.
    if (4 * each.sectors <= 5 * each.ideal_sectors) return 0.0;
    const double wasted = each.sectors - each.ideal_sectors;
    if (!pieces_hit || each.is({"STG", "ST"})) return wasted;
    if (!profile.is_simulated) return each.bits < kWordBits ? 0 : wasted;
    // The simulator has no cache, which would serve the rest of a sector to the next loads.
    return each.sectors <= (each.bits < kWordBits ? 8 : 2) * each.ideal_sectors ? 0 : wasted;
  };
  const Code accesses = profile.global_accesses();
  const SourceLine line = accesses.worst_line(excess);
  const Code worst =
      accesses.on_line(line).where([&](const Instruction& each) { return excess(each) > 0; });
  const double moved = std::round(worst.sum(&Instruction::sectors) / worst.executed());
  const double needed = std::round(worst.sum(&Instruction::ideal_sectors) / worst.executed());
  const bool stores = worst.of({"STG", "ST"}).sum(excess) > worst.sum(excess) / 2;
  // A scattered load that hits costs only passes through L1.
  double exposure = pieces_hit && !stores ? if_saturated(profile.share(metric::kL1Busy))
                                          : waiting_on_memory(profile);
  if (profile.is_simulated) exposure = profile.share_of_work(accesses.sum(&Instruction::sectors));
  const std::string waste = fmt::format("{} moves {:.0f} sectors a request where {:.0f} would do",
                                        line_name(line), moved, needed);
  return {exposure * accesses.sum(excess) / accesses.sum(&Instruction::sectors), line,
          fmt::format("{}, so {} of {}.", waste, percent(1 - (needed / moved)),
                      stores ? "each sector that it sends to L2 is empty"
                             : "the bytes fetched are thrown away"),
          moved >= 2 * needed ? waste : ""};
}

/// How often the kernel loads each byte that DRAM delivers.
double loads_of_each_byte(const Profile& profile) {
  return profile[metric::kRequestedLoadBytes] / profile[metric::kDramBytes];
}

Evidence no_reuse(const Profile& profile) {
  const Code loads = profile.global_accesses().of({"LDG", "LD"});
  const double times = loads_of_each_byte(profile);
  // Stores, local memory and wasted sectors use the caches too, and have rules of their own.
  const double own = loads.sum(&Instruction::ideal_sectors) /
                     (profile.global_accesses().sum(&Instruction::sectors) +
                      (4 * profile.code.of({"LDL", "STL"}).executed()));
  const double busy = std::fmax(profile.share(metric::kL1Busy) * (1 - shared_part_of_l1(profile)),
                                profile.share(metric::kL2Busy));
  const SourceLine line = loads.worst_line(&Instruction::sectors);
  return {times >= kManyLoads ? if_saturated(busy) * own * (1 - (1 / times)) : 0, line,
          fmt::format(
              "{} loads the same data again and again: the kernel asks for {:.0f} times the bytes "
              "that DRAM moves. The caches serve them, and are {} busy.",
              line_name(line), times, percent(busy))};
}

Evidence narrow_access(const Profile& profile) {
  if (profile.is_simulated) {
    const Code pieces = profile.code.of({"LDG"}).where(
        [](const Instruction& each) { return each.bits < kWordBits; });
    const SourceLine line = pieces.worst_line(&Instruction::sectors);
    return {profile.share_of_work(pieces.sum(&Instruction::sectors) + pieces.executed()), line,
            fmt::format("{} loads one or two bytes a lane, where an instruction can carry 16.",
                        line_name(line))};
  }
  const Code loads = profile.global_accesses().where([](const Instruction& each) {
    return each.is({"LDG"}) && (each.bits < kWordBits ||
                                (each.bits == kWordBits && each.sectors <= 2 * each.ideal_sectors));
  });
  const SourceLine line = loads.worst_line();
  const double bytes = loads.sum([](const Instruction& each) {
    return each.executed * each.bits / 8;
  }) / loads.executed();
  const double part = loads.executed() / (profile.global_accesses().executed() +
                                          profile.code.sum(&Instruction::wavefronts));
  const double busy = profile.share(metric::kL1Busy);
  if (busy < kSaturated && bytes <= 2 && profile[metric::kWaves] > 1) {
    const double waiting = profile.stalled({"long_scoreboard"});
    return {waiting * idleness(profile) * part * profile.share(metric::kOccupancy), line,
            fmt::format(
                "{} loads one or two bytes a lane, where an instruction can carry 16. So few "
                "bytes are in flight that warps spend {} of their time waiting for loads, and no "
                "unit is more than {} busy.",
                line_name(line), percent(waiting), percent(1 - idleness(profile)))};
  }
  // Words that are loaded many times are better kept than fetched in wider loads.
  const double own = bytes >= 4 && loads_of_each_byte(profile) >= kManyLoads ? 0.5 : 1;
  return {if_saturated(busy) * part * own * (1 - (bytes / 16)), line,
          fmt::format("{} loads {} a lane where an instruction can carry 16. So many loads keep "
                      "L1 {} busy, and warps spend {} of their time on lg_throttle, waiting for "
                      "room in its queue.",
                      line_name(line), bytes < 1.5 ? "1 byte" : fmt::format("{:.0f} bytes", bytes),
                      percent(busy), percent(profile.stalled({"lg_throttle"})))};
}

Evidence redundant_access(const Profile& profile) {
  if (profile.is_simulated) {
    const Code stores = profile.code.of({"STG"});
    const SourceLine line = stores.worst_line(&Instruction::repeated);
    const double part = stores.sum(&Instruction::repeated) / stores.executed();
    return {part * profile.share_of_work(3 * stores.sum(&Instruction::sectors)), line,
            fmt::format(
                "{} stores to the same places again and again: {} of all stores overwrite the one "
                "before. The compiler must keep every store that another pointer might read back.",
                line_name(line), percent(part))};
  }
  // Whatever was stored reached DRAM, or is still in L2, or was overwritten.
  const double stored = profile[metric::kRequestedStoreBytes];
  const double kept = profile[metric::kDramBytes] + profile[metric::kL2Bytes];
  const SourceLine line = profile.code.of({"STG", "ST"}).worst_line();
  return {
      (1 - (kept / stored)) * waiting_on_memory(profile), line,
      fmt::format("{} stores to the same places again and again: the kernel sends L2 {:.0f} MB, "
                  "and DRAM moves only {:.0f} MB in all. The compiler must keep every store that "
                  "another pointer might read back.",
                  line_name(line), stored / 1e6, profile[metric::kDramBytes] / 1e6)};
}

Evidence bank_conflicts(const Profile& profile) {
  const auto excess = [](const Instruction& each) {
    return each.wavefronts - each.ideal_wavefronts;
  };
  const SourceLine line = profile.code.worst_line(excess);
  const Code worst =
      profile.code.on_line(line).where([&](const Instruction& each) { return excess(each) > 0; });
  const double wasted = profile.code.sum(excess) / profile.code.sum(&Instruction::wavefronts);
  const double busy = profile.share(metric::kL1Busy);
  const double exposure = profile.is_simulated
                              ? profile.share_of_work(profile.code.sum(&Instruction::wavefronts))
                              : if_saturated(busy) * shared_part_of_l1(profile);
  const double passes = worst.sum(&Instruction::wavefronts) / worst.executed();
  const double needed = worst.sum(&Instruction::ideal_wavefronts) / worst.executed();
  const std::string waste =
      fmt::format("{} takes {:.0f} passes through shared memory where {:.0f} would do",
                  line_name(line), passes, needed);
  return {exposure * wasted, line,
          fmt::format("{}, because lanes want different words from the same bank.{}", waste,
                      profile.is_simulated ? "" : " That keeps it " + percent(busy) + " busy."),
          passes >= 2 * needed ? waste : ""};
}

Evidence shared_memory_throughput(const Profile& profile) {
  const double needed =
      profile.code.sum(&Instruction::ideal_wavefronts) / profile.code.sum(&Instruction::wavefronts);
  const double busy = profile.share(metric::kL1Busy);
  const Load pipe = profile.busiest_pipe();
  const SourceLine line = profile.code.worst_line(&Instruction::ideal_wavefronts);
  return {if_saturated(busy) * shared_part_of_l1(profile) * needed * (1 - (pipe.busy / busy)), line,
          fmt::format("{} uses shared memory too often. It is {} busy while the {} pipe is {}, and "
                      "warps spend {} of their time on mio_throttle.",
                      line_name(line), percent(busy), pipe.unit, percent(pipe.busy),
                      percent(profile.stalled({"mio_throttle"})))};
}

Evidence local_memory(const Profile& profile) {
  const Code local = profile.code.of({"LDL", "STL"});
  const double part =
      local.executed() /
      profile.code.where([](const Instruction& each) { return each.bits > 0; }).executed();
  const SourceLine line = local.worst_line();
  return {
      profile.is_simulated ? profile.share_of_work(4 * local.executed())
                           : part * waiting_on_memory(profile),
      line,
      fmt::format("{} works in local memory, which takes {} of all loads and stores. An array "
                  "goes there if any index into it is unknown at compile time, and so do values "
                  "that overflow the thread's {}registers.",
                  line_name(line), percent(part),
                  profile.is_simulated ? "" : fmt::format("{:.0f} ", profile[metric::kRegisters]))};
}

Evidence texture_fetches(const Profile& profile) {
  const Code fetches = profile.code.of({"TEX", "TLD", "TLD4"});
  const double stalled = profile.stalled({"tex_throttle"});
  const SourceLine line = fetches.worst_line();
  if (profile.is_simulated) {
    return {share_with(profile, 2 * fetches.executed()), line,
            fmt::format(
                "{} fetches through a texture, once every {:.0f} instructions, and that unit is "
                "narrower than the one for ordinary loads.",
                line_name(line), profile.code.executed() / fetches.executed())};
  }
  // On consumer cards, double precision stalls in the same queue.
  return {fetches.executed() > 0 ? stalled : 0, line,
          fmt::format("{} fetches through a texture, and warps spend {} of their time on "
                      "tex_throttle, waiting for that unit.",
                      line_name(line), percent(stalled))};
}

Evidence divergent_constant_loads(const Profile& profile) {
  const Code indexed = profile.code.of({"LDC"}).where(
      [](const Instruction& each) { return each.mentions("][R") && !each.mentions("][RZ"); });
  const SourceLine line = indexed.worst_line();
  const double busy = profile.share(metric::kConstantBusy);
  // A load takes two cycles for each address, so loads of one address can fill the cache too.
  constexpr double kFewestCyclesALoad = 3;
  const double busy_cycles = busy * profile.code.executed() / profile[metric::kIpc];
  const bool diverges =
      indexed.executed() > 0 && busy_cycles >= kFewestCyclesALoad * indexed.executed();
  return {diverges ? if_saturated(busy) : 0, line,
          fmt::format(
              "{} indexes constant memory, which serves a warp's addresses one at a time. "
              "The constant cache is {} busy, and warps spend {} of their time on mio_throttle.",
              line_name(line), percent(busy), percent(profile.stalled({"mio_throttle"})))};
}

}  // namespace

std::vector<Rule> memory_rules() {
  using namespace metric;
  return {
      {"uncoalesced_access", uncoalesced_access, {kHasSectors, kHasStalls, kL1Busy}, true},
      {"no_reuse", no_reuse, {kHasSectors, kDramBytes, kL1Busy}},
      {"narrow_access", narrow_access, {kHasSectors, kHasStalls, kL1Busy}, true},
      {"redundant_access", redundant_access, {kHasSectors, kHasStalls, kDramBytes, kL2Bytes}, true},
      {"bank_conflicts", bank_conflicts, {kHasWavefronts, kL1Busy}, true},
      {"shared_memory_throughput",
       shared_memory_throughput,
       {kHasWavefronts, kHasStalls, kL1Busy, kFmaBusy}},
      {"local_memory", local_memory, {kHasCounts, kHasStalls, kRegisters}, true},
      {"texture_fetches", texture_fetches, {kHasCounts, kHasStalls}, true},
      {"divergent_constant_loads",
       divergent_constant_loads,
       {kHasCounts, kHasStalls, kConstantBusy, kIpc}}};
}

}  // namespace clinic
