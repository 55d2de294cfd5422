#include "rules/suspects.h"

#include <fmt/format.h>

#include <array>
#include <regex>
#include <sstream>

#include "rules/cures.h"
#include "rules/rules.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr double kAtCopySpeed = 0.85;
constexpr std::size_t kLargeSharedBytes = 32768;
constexpr std::size_t kWarp = 32;
/// std::regex needs stack in proportion to its input, and a table's contents are one line of PTX.
constexpr std::size_t kLongestLine = 400;

struct Sign {
  const char* name;
  const char* pattern;  ///< Of one line of PTX.
  const char* meaning;
};

/// In order of the harm that they usually do.
constexpr std::array kSigns{
    Sign{"device_malloc", R"(^(call.*\s)?malloc,)",
         "calls malloc. Every thread competes for one heap, and gets scattered global memory."},
    Sign{"lock_contention", R"(\batom\.\S*cas\.)",
         "has a compare-and-swap. If it is a lock, threads get through it one at a time."},
    Sign{
        "local_memory", R"(\b(ld|st)\.local\.)",
        "works in local memory, as an array must if any index into it is unknown at compile time."},
    Sign{"double_precision", R"(\bcvt\.rn\.f32\.f64\b)",
         "computes in double precision and rounds to a float. A literal such as 0.7, with no f, is "
         "enough to cause that."},
    Sign{"integer_division", R"(\b(div|rem)\.[su](32|64)\s.*%\w+;)",
         "divides integers, or takes a remainder, by a variable. That takes 20 instructions in 32 "
         "bits, and 70 in 64."},
    Sign{"texture_fetches", R"(\btex\.1d\.)", "fetches through a texture."},
    Sign{"divergent_constant_loads", R"(\bld\.const\.\S+\s.*\[%)",
         "indexes constant memory, which serves a warp's addresses one at a time."},
    Sign{"special_functions", R"(\b0f3F22F983\b)",
         "takes a sine or cosine to full accuracy, which is about 30 instructions."},
    Sign{"narrow_access", R"(\bld\.global(\.nc)?\.[sub](8|16)\s)",
         "loads one or two bytes a lane, where an instruction can carry 16."},
    Sign{"double_precision", R"(\b(fma|mul|add|div)(\.rn)?\.f64\b)",
         "computes in double precision, which most cards do at 1/32 or 1/64 of the speed of "
         "single."},
};

/// Follows the .loc directives, to know which of the learner's lines an instruction came from.
class LineTracker {
 public:
  explicit LineTracker(const Listing& listing) {
    for (const std::string& line : lines_of(listing.ptx)) {
      if (trimmed(line).starts_with(".file") &&
          line.find("/" + listing.file_name + '"') != std::string::npos) {
        std::istringstream(line.substr(line.find(".file") + 5)) >> own_file_;
      }
    }
  }

  void read(const std::string& directive) {
    // Inlined code names its caller as well, and that is where a header's code is the learner's.
    for (const std::string_view mark : {"inlined_at", ".loc"}) {
      const std::size_t at = directive.find(mark);
      if (at == std::string::npos) continue;
      int file = 0;
      int line = 0;
      std::istringstream(directive.substr(at + mark.size())) >> file >> line;
      if (file == own_file_ && line > 0) line_ = line;
    }
  }

  [[nodiscard]] int line() const { return line_; }

 private:
  int own_file_ = -1;
  int line_ = 0;
};

Finding suspect(const char* name, std::string text, const SourceLine& line = {}) {
  return {.name = name,
          .line = line.number,
          .text = std::move(text),
          .file = line.number > 0 ? line.file : "",
          .cure = cure_for(name)};
}

/// For each sign, the line that shows it most.
/// @param weight_of a line
std::vector<Finding> signs_in(const Listing& listing, const std::function<double(int)>& weight_of) {
  std::vector<std::regex> patterns;
  patterns.reserve(kSigns.size());
  for (const Sign& sign : kSigns) patterns.emplace_back(sign.pattern);

  std::array<std::map<int, double>, kSigns.size()> sightings;
  LineTracker tracker(listing);
  for (const std::string& whole : lines_of(listing.ptx)) {
    const std::string line(trimmed(whole).substr(0, kLongestLine));
    if (line.starts_with(".loc") && !line.starts_with(".local")) tracker.read(line);
    if (line.starts_with('.')) continue;
    for (std::size_t i = 0; i < kSigns.size(); ++i) {
      const double weight = weight_of(tracker.line());
      if (weight > 0 && std::regex_search(line, patterns[i]))
        sightings.at(i)[tracker.line()] += weight;
    }
  }

  // A sine has a local array and some double precision of its own, only for huge angles.
  const auto sines = static_cast<std::size_t>(
      std::ranges::find(kSigns, std::string_view("special_functions"), &Sign::name) -
      kSigns.begin());
  for (std::size_t i = 0; i < kSigns.size(); ++i) {
    const std::string_view name = kSigns.at(i).name;
    if (name != "local_memory" && name != "double_precision") continue;
    for (const auto& [line, count] : sightings.at(sines)) sightings.at(i).erase(line);
  }

  std::vector<Finding> findings;
  for (std::size_t i = 0; i < kSigns.size(); ++i) {
    const Sign& sign = kSigns.at(i);
    if (sightings.at(i).empty() || std::ranges::count(findings, sign.name, &Finding::name) > 0)
      continue;
    const int line = std::ranges::max_element(sightings.at(i), {}, [](const auto& each) {
                       return each.second;
                     })->first;
    findings.push_back(suspect(sign.name, fmt::format("{} {}", line_name(line), sign.meaning),
                               {listing.file_name, line}));
  }
  return findings;
}

/// Spills are made by ptxas, and so are not in the PTX.
void add_spills(const Listing& listing, std::vector<Finding>& findings) {
  static const std::regex spills(R"(\b([1-9]\d*) bytes spill stores)");
  std::smatch found;
  if (!std::regex_search(listing.resources, found, spills)) return;
  findings.push_back(suspect(
      "local_memory",
      fmt::format("ptxas ran out of registers, and spills {} bytes of each thread to local memory.",
                  found.str(1))));
}

void add_launch_faults(const Launch& launch, std::size_t multiprocessors,
                       std::vector<Finding>& findings) {
  const std::size_t blocks = volume_of(launch.grid);
  const std::size_t threads = volume_of(launch.block);
  if (blocks < multiprocessors) {
    findings.insert(
        findings.begin(),
        suspect("idle_multiprocessors",
                fmt::format("A launch has {}, and a block runs on one SM. This card has {}.",
                            counted(blocks, "block"), multiprocessors)));
  } else if (launch.shared_bytes >= kLargeSharedBytes || threads <= kWarp) {
    findings.push_back(suspect(
        threads <= kWarp ? "small_blocks" : "low_occupancy",
        fmt::format("Blocks of {}, with {} KB of shared memory each, cannot fill an SM with warps.",
                    counted(threads, "thread"), launch.shared_bytes / 1024)));
  }
}

}  // namespace

Diagnosis find_suspects(const Listing& listing, const std::optional<Timing>& timing,
                        std::size_t multiprocessors) {
  if (timing) {
    const double share = timing->bytes / timing->learner.seconds / timing->copy_bytes_per_second;
    if (share >= kAtCopySpeed) {
      return {{},
              fmt::format(
                  "The kernel is at the card's limit: it moves the problem's bytes at {} of the "
                  "speed of a copy. A low IPC would be nothing to fix.",
                  percent(share))};
    }
  }
  Diagnosis diagnosis{signs_in(listing, [](int) { return 1; }), ""};
  if (!listing.has_stack())
    std::erase_if(diagnosis.findings,
                  [](const Finding& each) { return each.name == "local_memory"; });
  add_spills(listing, diagnosis.findings);
  if (timing && !timing->launches.empty()) {
    // A small launch that prepares or finishes is no fault, so the largest stands for them all.
    add_launch_faults(std::ranges::max(timing->launches, {},
                                       [](const Launch& each) { return volume_of(each.grid); }),
                      multiprocessors, diagnosis.findings);
  }
  return diagnosis;
}

void add_uncounted_suspects(const Listing& listing, const Profile& simulated,
                            std::vector<Finding>& findings) {
  constexpr double kLeastShareOfLine = 0.05;
  std::map<int, double> shares;
  for (const auto& [line, executed] : simulated.code.by_line(&Instruction::executed))
    shares[line.number] = executed / simulated.code.executed();
  const auto share_of = [&](int line) { return shares.contains(line) ? shares.at(line) : 0; };

  std::ptrdiff_t foremost = 0;
  for (Finding& each : signs_in(listing, share_of)) {
    // One instruction here is thousands on a GPU.
    if (each.name == "device_malloc" || each.name == "lock_contention") {
      findings.insert(findings.begin() + foremost++, std::move(each));
    } else if (each.name == "divergent_constant_loads" &&
               share_of(each.line) >= kLeastShareOfLine &&
               simulated.share_of_time >= kLeastShareOfCall) {
      findings.push_back(std::move(each));
    }
  }
  // ptxas's report is of the whole file.
  if (listing.resources.find("Function properties") ==
      listing.resources.rfind("Function properties"))
    add_spills(listing, findings);
}

}  // namespace clinic
