// Faults in which instructions a kernel executes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/metrics.h"
#include "profile/routines.h"
#include "rules/rules.h"

namespace clinic {
namespace {

constexpr double kFullPipe = 0.8;

/// How far the time follows the number of instructions.
double bound_by_instructions(const Profile& profile) {
  if (profile.is_simulated) return profile.share_of_work(profile.code.executed() / 4);
  return std::max(profile.share(metric::kIssueBusy), profile.busiest_pipe().busy);
}

/// The routines of one kind that a kernel runs.
struct RoutineUse {
  double part = 0;  ///< Of all instructions.
  SourceLine line;
  const char* does = "";  ///< The costliest on that line.
};

RoutineUse use_of(Routine::Kind kind, const Profile& profile) {
  const Code marks = profile.code.where([&](const Instruction& each) {
    const Routine* routine = routine_of(each);
    return routine != nullptr && routine->kind == kind;
  });
  const auto cost = [](const Instruction& each) {
    return each.executed * routine_of(each)->length;
  };
  RoutineUse use{std::min(marks.sum(cost) / profile.code.executed(), 1.0), marks.worst_line(cost)};
  double most = 0;
  for (const Instruction* each : marks.instructions()) {
    if (each->line != use.line || cost(*each) <= most) continue;
    use.does = routine_of(*each)->does;
    most = cost(*each);
  }
  return use;
}

/// A routine's length is an estimate, so a large share says no more than this.
std::string rough_share(double part) {
  return part > 0.9 ? "nearly all" : "about " + percent(part);
}

Code conversions_of_doubles(const Profile& profile) {
  return profile.code.of({"F2F"}).where(
      [](const Instruction& each) { return each.mentions("F64"); });
}

Evidence integer_division(const Profile& profile) {
  const RoutineUse use = use_of(Routine::Kind::integer_division, profile);
  return {use.part * bound_by_instructions(profile), use.line,
          fmt::format("{} {}, or takes a remainder, by a variable. The GPU has no instruction for "
                      "that, and the routine makes up {} of what it executes.",
                      line_name(use.line), use.does, rough_share(use.part))};
}

Evidence special_functions(const Profile& profile) {
  const Code hardware = profile.code.of({"MUFU"});
  const double busy = profile.share(metric::kXuBusy);
  RoutineUse use = use_of(Routine::Kind::single, profile);
  if (const RoutineUse doubles = use_of(Routine::Kind::double_precision, profile);
      doubles.part > use.part && conversions_of_doubles(profile).executed() == 0)
    use = doubles;
  if (busy >= kFullPipe &&
      hardware.executed() > profile.code.of({"F2F", "F2I", "I2F"}).executed()) {
    return {
        busy - profile.share(metric::kFmaBusy), hardware.worst_line(),
        fmt::format("{} keeps the special function unit {} busy. It has an eighth or a quarter of "
                    "the FMA pipe's lanes.",
                    line_name(hardware.worst_line()), percent(busy))};
  }
  return {use.part * bound_by_instructions(profile), use.line,
          fmt::format("{} {}. To full accuracy that is done in software, and such routines make up "
                      "{} of the instructions.",
                      line_name(use.line), use.does, rough_share(use.part))};
}

Evidence double_precision(const Profile& profile) {
  const Code products = profile.code.of({"DMMA"});
  if (const double busy = profile.share(metric::kTensorBusy);
      products.executed() > 0 && busy >= kFullPipe) {
    return {busy / 2, products.worst_line(),
            fmt::format("{} keeps the tensor cores {} busy with doubles. They are at least twice "
                        "as fast with TF32 or half precision.",
                        line_name(products.worst_line()), percent(busy))};
  }
  const Code conversions = conversions_of_doubles(profile);
  const Code doubles = profile.code.of({"DFMA", "DMUL", "DADD"});
  const double fp64 = profile.share(metric::kFp64Busy);
  const bool calls_routines = use_of(Routine::Kind::double_precision, profile).part > 0;
  if (conversions.executed() > doubles.executed() / (calls_routines ? 40 : 2)) {
    const double busy = profile.is_simulated
                            ? share_with(profile, (2 * conversions.executed()) + doubles.executed())
                            : std::max(fp64, profile.share(metric::kXuBusy));
    return {
        busy, conversions.worst_line(),
        fmt::format(
            "{} {}{}. In code on floats, a literal such as 0.7, with no f, is enough to cause "
            "that.",
            line_name(conversions.worst_line()),
            // Such a routine has conversions of its own.
            calls_routines ? "calls maths functions in double precision"
                           : "converts floats to double and back",
            profile.is_simulated ? "" : ", which keeps a narrow unit " + percent(busy) + " busy")};
  }
  const double ratio = std::fmax(profile[metric::kSinglesADouble], 2);
  return {
      fp64 >= kFullPipe ? fp64 * (1 - (1 / ratio)) : 0, doubles.worst_line(),
      fmt::format("{} keeps the double-precision pipe {} busy. On this card, single precision is "
                  "{:.0f} times as fast.",
                  line_name(doubles.worst_line()), percent(fp64), ratio)};
}

Evidence no_tensor_cores(const Profile& profile) {
  constexpr double kLeastOperationsAByte = 30;
  const Code products = profile.code.of({"FFMA", "HFMA2"});
  // The compiler also loads constants with HFMA2, from RZ.
  const Code halves =
      profile.code.of({"HFMA2", "HADD2", "HMUL2"}).where([](const Instruction& each) {
        return !each.mentions("-RZ, RZ");
      });
  const double intensity = profile.real_operations() / profile[metric::kDramBytes];
  // A tiled kernel converts each value only once, as it loads it.
  const double loads = profile.global_accesses().of({"LDG", "LD"}).executed();
  const bool suits = halves.executed() > std::min(products.executed() / 10, loads / 2) &&
                     intensity > kLeastOperationsAByte &&
                     products.executed() > profile.code.executed() / 8 &&
                     profile.code.of({"HMMA", "HGMMA", "UTCHMMA"}).executed() == 0;
  return {suits ? 0.9 : 0, products.worst_line(),
          fmt::format(
              "{} multiplies and adds half-precision values, {:.0f} operations for each byte from "
              "DRAM, and the tensor cores are idle. If this is a matrix product, they would do "
              "it several times as fast.",
              line_name(products.worst_line()), intensity)};
}

Evidence no_wgmma(const Profile& profile) {
  constexpr double kHopper = 9;
  constexpr double kMostBusyWithMma = 2.0 / 3;  // The measured rates of mma and wgmma.
  const Code products = profile.code.of({"HMMA"});
  const double busy = profile.share(metric::kTensorBusy);
  const bool suits = profile[metric::kMajor] == kHopper && products.executed() > 0 &&
                     profile.code.of({"HGMMA"}).executed() == 0;
  return {suits ? (1 - kMostBusyWithMma) * busy / kMostBusyWithMma : 0, products.worst_line(),
          fmt::format("{} uses mma or WMMA, which keep the tensor cores {} busy. On this GPU they "
                      "cannot reach more than about {}.",
                      line_name(products.worst_line()), percent(busy), percent(kMostBusyWithMma))};
}

Evidence unfused_arithmetic(const Profile& profile) {
  const double all = profile.code.executed();
  const double multiplies = profile.code.of({"FMUL"}).executed() / all;
  const double adds = profile.code.of({"FADD"}).executed() / all;
  const SourceLine line = profile.code.of({"FMUL", "FADD"}).worst_line();
  return {std::min(multiplies, adds) * bound_by_instructions(profile), line,
          fmt::format("{} multiplies and adds in separate instructions. Lone multiplies are {} of "
                      "all instructions and lone adds {}, and each takes the slot of a fused "
                      "multiply-add.",
                      line_name(line), percent(multiplies), percent(adds))};
}

Evidence math_pipe(const Profile& profile) {
  const Load pipe = profile.busiest_pipe();
  // The other pipes have rules of their own, and a full pipe of dot products is as good as it gets.
  Code crowd;
  if (pipe.unit == "ALU")
    crowd = profile.code.of({"IADD3", "LOP3", "SHF", "PRMT", "ISETP", "SEL", "LEA"});
  if (pipe.unit == "FMA" || pipe.unit == "integer multiply") crowd = profile.code.of({"IMAD"});
  const double issue = profile.share(metric::kIssueBusy);
  const double weight = (1 - issue) * crowd.executed() / profile.code.executed();
  return {
      pipe.busy >= kFullPipe ? weight : 0, crowd.worst_line(),
      fmt::format("{} sends its work to one pipe ({}), which is {} busy while the schedulers are "
                  "{}. Warps spend {} of their time on math_pipe_throttle, and more of them would "
                  "not help.",
                  line_name(crowd.worst_line()), pipe.unit, percent(pipe.busy), percent(issue),
                  percent(profile.stalled({"math_pipe_throttle"})))};
}

Evidence divergence(const Profile& profile) {
  // Lanes that a small block lacks are another fault.
  const double width = std::fmin(profile[metric::kBlockThreads], 32);
  const auto idle = [&](const Instruction& each) { return (width * each.executed) - each.lanes; };
  const SourceLine line = profile.code.worst_line(idle);
  const double lanes = profile[metric::kLanes];
  return {(1 - (lanes / width)) * bound_by_instructions(profile), line,
          fmt::format("{} runs with much of each warp switched off: on average, an instruction has "
                      "{:.0f} of its 32 lanes active. Lanes that take different paths take turns.",
                      line_name(line), lanes)};
}

}  // namespace

std::vector<Rule> arithmetic_rules() {
  using namespace metric;
  return {
      {"integer_division", integer_division, {kHasCounts, kIssueBusy}, true},
      {"special_functions", special_functions, {kHasCounts, kIssueBusy, kXuBusy, kFmaBusy}, true},
      {"double_precision", double_precision, {kFp64Busy, kXuBusy}, true},
      {"no_tensor_cores", no_tensor_cores, {kHasCounts, kDramBytes}},
      {"no_wgmma", no_wgmma, {kHasCounts, kTensorBusy, kMajor}},
      {"unfused_arithmetic", unfused_arithmetic, {kHasCounts, kIssueBusy}},
      {"math_pipe", math_pipe, {kHasCounts, kHasStalls, kIssueBusy, kAluBusy, kFmaBusy}},
      {"divergence", divergence, {kLanes, kIssueBusy}, true}};
}

}  // namespace clinic
