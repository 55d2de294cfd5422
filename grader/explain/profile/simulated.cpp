#include "profile/simulated.h"

#include <algorithm>
#include <cmath>

#include "profile/kernel_name.h"
#include "profile/metrics.h"
#include "profile/occupancy.h"
#include "profile/routines.h"

namespace clinic {
namespace {

constexpr std::size_t kExampleLanes = 32;
constexpr int kWidestBits = 256;
constexpr std::uint64_t kLineBytes = 128;
/// The problem is small, so only a launch with fewer blocks than this is sure to leave SMs idle.
constexpr double kFewestMultiprocessors = 4;

double cost_of(const Tally& tally) { return tally.sectors + tally.wavefronts; }

double waste_of(const Tally& tally) {
  const double needed = tally.ideal_sectors + tally.ideal_wavefronts;
  return cost_of(tally) >= 2 * needed ? cost_of(tally) - needed : 0;
}

bool is_drawable(const Tally& tally) {
  return tally.example.size() == kExampleLanes && tally.bits >= 8 && tally.bits <= kWidestBits &&
         std::ranges::any_of(tally.example,
                             [](const auto& address) { return address.has_value(); });
}

const Tally* best_of(const Counts& counts, const std::function<double(const Tally&)>& merit) {
  const Tally* best = nullptr;
  for (const Tally& tally : counts.tallies) {
    if (is_drawable(tally) && merit(tally) > (best == nullptr ? 0 : merit(*best))) best = &tally;
  }
  return best;
}

std::optional<WarpAccess> access_of(const Counts& counts, const Tally* others_worst) {
  const Tally* tally = best_of(counts, waste_of);
  if (tally == nullptr && others_worst != nullptr) {
    tally = best_of(counts, [&](const Tally& each) {
      return each.opcode == others_worst->opcode ? cost_of(each) : 0;
    });
  }
  if (tally == nullptr) return std::nullopt;

  WarpAccess access{tally->line, tally->wavefronts > 0, !tally->opcode.starts_with("LD"),
                    static_cast<unsigned>(tally->bits / 8), tally->example};
  std::uint64_t lowest = ~std::uint64_t{0};
  for (const auto& address : access.offsets) lowest = std::min(lowest, address.value_or(lowest));
  for (auto& address : access.offsets) {
    if (address) *address -= lowest / kLineBytes * kLineBytes;
  }
  return access;
}

double local_bytes_of(const Code& code) {
  return code.of({"LDL", "STL"}).sum([](const Instruction& each) {
    return each.lanes * each.bits / 8;
  });
}

Code::Quantity per_request(double Instruction::* count) {
  return [count](const Instruction& each) { return each.*count > 0 ? each.executed : 0; };
}

}  // namespace

Profile simulated_profile(const Counts& counts, bool has_stack, int architecture) {
  std::vector<Instruction> code;
  code.reserve(counts.tallies.size());
  for (const Tally& tally : counts.tallies) {
    if (!has_stack && (tally.opcode == "LDL" || tally.opcode == "STL")) continue;
    const Instruction instruction{
        .text = machine_text_of(tally.opcode),
        .line = tally.line > 0 ? SourceLine{counts.file, tally.line} : SourceLine{},
        .executed = tally.executed,
        .lanes = tally.lanes,
        .bits = tally.bits,
        .sectors = tally.sectors,
        .ideal_sectors = tally.ideal_sectors,
        .wavefronts = tally.wavefronts,
        .ideal_wavefronts = tally.ideal_wavefronts,
        .repeated = tally.repeated};
    code.push_back(instruction);
    if (const Routine* routine = routine_of(instruction);
        routine != nullptr && routine->is_one_in_ptx) {
      const double rest = routine->length - 1;
      code.push_back({.text = "rest",
                      .line = instruction.line,
                      .executed = rest * tally.executed,
                      .lanes = rest * tally.lanes});
    }
  }
  Profile profile;
  profile.kernel = short_name_of(counts.kernel);
  profile.share_of_time = counts.share;
  profile.is_simulated = true;
  profile.code = Code(std::move(code));
  // PTX does not say how many registers a thread will have.
  const Occupancy room = occupancy_on(architecture, counts.threads, 1, counts.shared_bytes);
  profile.metrics = {
      {metric::kLanes, profile.code.sum(&Instruction::lanes) / profile.code.executed()},
      {metric::kBlocks, static_cast<double>(counts.blocks)},
      {metric::kBlockThreads, static_cast<double>(counts.threads)},
      {metric::kSharedBytes, static_cast<double>(counts.shared_bytes)},
      {metric::kBlocksByShared, room.by_shared_memory},
      {metric::kBlocksByRegisters, room.by_registers},
      {metric::kBlocksByPlaces, room.by_places},
      {metric::kPossibleOccupancy, 100 * room.share},
      {metric::kMultiprocessors, kFewestMultiprocessors}};
  return profile;
}

std::vector<Figure> simulated_figures(const Profile& baseline, const Profile& learner) {
  std::vector<Figure> figures;
  const auto add_of_launch = [&](const char* name, const char* unit,
                                 const std::function<double(const Profile&)>& read) {
    const auto value = [&](const Profile& profile) {
      return std::isfinite(read(profile)) ? std::optional(read(profile)) : std::nullopt;
    };
    if (value(baseline) > 0 || value(learner) > 0)
      figures.push_back({name, unit, value(baseline), value(learner)});
  };
  const auto add = [&](const char* name, const char* unit,
                       const std::function<double(const Code&)>& read) {
    add_of_launch(name, unit, [&](const Profile& profile) { return read(profile.code); });
  };
  const auto add_executed = [&](const char* name, std::initializer_list<std::string_view> opcodes) {
    add(name, "thousand, once for each warp",
        [&](const Code& code) { return code.of(opcodes).executed() / 1e3; });
  };
  const auto average = [](const Code& code, double Instruction::* count) {
    return code.sum(count) / code.sum(per_request(count));
  };
  add_of_launch("blocks", "", [](const Profile& profile) { return profile[metric::kBlocks]; });
  add_of_launch("shared memory", "KB a block",
                [](const Profile& profile) { return profile[metric::kSharedBytes] / 1024; });
  add_of_launch("possible occupancy", "%, if registers allow",
                [](const Profile& profile) { return profile[metric::kPossibleOccupancy]; });
  add("instructions", "thousand, once for each warp",
      [](const Code& code) { return code.executed() / 1e3; });
  add("active lanes", "of 32",
      [&](const Code& code) { return code.sum(&Instruction::lanes) / code.executed(); });
  add_executed("global requests", {"LDG", "STG"});
  add("global loads", "sectors a request",
      [&](const Code& code) { return average(code.of({"LDG"}), &Instruction::sectors); });
  add("global stores", "sectors a request",
      [&](const Code& code) { return average(code.of({"STG"}), &Instruction::sectors); });
  add_executed("shared requests", {"LDS", "STS"});
  add("shared accesses", "passes a request",
      [&](const Code& code) { return average(code, &Instruction::wavefronts); });
  add("local traffic", "MB", [](const Code& code) { return local_bytes_of(code) / 1e6; });
  add_executed("texture fetches", {"TEX"});
  add_executed("single precision", {"FFMA"});
  add_executed("double precision", {"DFMA"});
  add("global atomics", "",
      [](const Code& code) { return code.of({"ATOMG"}).sum(&Instruction::lanes); });
  return figures;
}

std::vector<LineCounts> counts_by_line(const Profile& profile) {
  std::vector<LineCounts> lines;
  for (const auto& [line, executed] : profile.code.by_line(&Instruction::executed)) {
    if (line.number <= 0 || executed <= 0) continue;
    const Code code = profile.code.on_line(line);
    const double requests = code.sum(per_request(&Instruction::sectors));
    lines.push_back(
        {.line = line.number,
         .instructions = executed,
         .active_lanes = code.sum(&Instruction::lanes) / executed,
         .sectors_a_request = requests > 0 ? code.sum(&Instruction::sectors) / requests : 0,
         .bank_conflicts =
             code.sum(&Instruction::wavefronts) - code.sum(&Instruction::ideal_wavefronts),
         .local_bytes = local_bytes_of(code)});
  }
  return lines;
}

AccessPair worst_accesses(const Counts& baseline, const Counts& learner) {
  return {access_of(baseline, best_of(learner, waste_of)),
          access_of(learner, best_of(baseline, waste_of))};
}

}  // namespace clinic
