#include "collect/ncu.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "compile/toolkit.h"
#include "profile/ncu_source.h"
#include "support/parallel.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr double kExportSeconds = 600;
constexpr std::size_t kLongestPageBytes = std::size_t{1} << 30;
/// Of a larger report, only the costliest kernels' instructions are read, with a call of ncu each.
constexpr std::size_t kMostLaunchesAtOnce = 300;
constexpr std::size_t kMostKernelsOneByOne = 10;

constexpr const char* kSourceColumns =
    "smsp__pcsamp_sample_count,inst_executed,thread_inst_executed_true,memory_access_size_type,"
    "memory_l2_theoretical_sectors_global,memory_l2_theoretical_sectors_global_ideal,"
    "memory_l1_wavefronts_shared,memory_l1_wavefronts_shared_ideal";

constexpr const char* kHowToAllowCounters =
    "only administrators may read this GPU's counters. To allow everyone, put the line \"options "
    "nvidia NVreg_RestrictProfilingToAdminUsers=0\" in /etc/modprobe.d/nvidia-profiling.conf and "
    "reboot. Under WSL2, use Manage GPU Performance Counters in the NVIDIA Control Panel's "
    "Developer settings. On a cluster, ask its administrators";

std::string why_unreadable(const Outcome& outcome) {
  const auto says = [&](const char* words) {
    return outcome.output.find(words) != std::string::npos;
  };
  if (says("not an Nsight Compute")) return "it is not a report of Nsight Compute's";
  if (says("incompatib") || says("newer") || says("version"))
    return "it is damaged, or too new for this Nsight Compute. Copy it again, or install a newer "
           "ncu";
  return fmt::format("it seems to be damaged: ncu {}, and said: {}", outcome.describe(),
                     trimmed(std::string_view(outcome.output).substr(0, 400)));
}

struct Chosen {
  ReportedKernel kernel;
  std::size_t launch = 0;
  Code code{};
  std::map<SourceLine, std::string> texts{};

  void take(InstructionsByAddress instructions, const SourcePage& lines) {
    code = lines.located(std::move(instructions));
    texts = lines.texts_of(code);
  }
};

std::vector<Chosen> longest_of_each_kernel(const RawPage& raw) {
  std::vector<Chosen> chosen;
  for (const ProfiledKernel& each : raw.kernels()) {
    const ProfiledLaunch& launch = raw.launches()[each.longest_launch];
    chosen.push_back(
        {{launch.symbol, launch.card, each.launches, each.seconds, {}}, each.longest_launch});
  }
  return chosen;
}

std::pair<std::vector<SassFunction>, SourcePage> source_of(const fs::path& profiler,
                                                           const fs::path& report,
                                                           std::optional<std::size_t> launch) {
  auto lines = std::async(std::launch::async, [&] {
    return SourcePage(export_source_page(profiler, report, "cuda,sass", launch));
  });
  return {functions_in(export_source_page(profiler, report, "sass", launch)), lines.get()};
}

/// False if the page's functions are not one for each launch, as where some are not inlined.
bool read_code_at_once(const fs::path& profiler, const fs::path& report, const RawPage& raw,
                       std::vector<Chosen>& chosen) {
  auto source = source_of(profiler, report, std::nullopt);
  if (!std::ranges::equal(source.first, raw.launches(), {}, &SassFunction::symbol,
                          &ProfiledLaunch::symbol))
    return false;
  parallel_for(chosen.size(), [&](std::size_t i) {
    chosen[i].take(std::move(source.first[chosen[i].launch].instructions), source.second);
  });
  return true;
}

}  // namespace

fs::path require_profiler() {
  if (const auto found = find_tool("ncu", "KERNEL_CLINIC_NCU")) return *found;
  throw NoCounters(
      "Nsight Compute (ncu) is not installed. It comes with the CUDA Toolkit, and with "
      "conda-forge's nsight-compute");
}

std::string why_no_report(const std::string& output) {
  if (output.find("ERR_NVGPUCTRPERM") != std::string::npos) return kHowToAllowCounters;
  return fmt::format("Nsight Compute does not work here. It said:\n{}", trimmed(output));
}

std::string export_page(const fs::path& profiler, const fs::path& report,
                        const std::vector<std::string>& options) {
  const ScratchFolder home;
  Command command;
  command.arguments = {profiler,        "--import", fs::absolute(report),  "--csv",
                       "--print-units", "base",     "--print-kernel-base", "mangled"};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  // With no locale, numbers have a decimal point.
  command.environment = {{"HOME", home.path()}, {"PATH", "/usr/bin:/bin"}};
  command.limits.seconds = kExportSeconds;
  command.limits.memory_bytes *= 4;
  command.limits.output_bytes = kLongestPageBytes;
  Outcome outcome = run(command);
  if (outcome.output.size() > kLongestPageBytes)
    throw NoCounters("it is too large: a page of it passes 1 GiB. Profile fewer launches");
  if (!outcome.succeeded() || outcome.output.find("==ERROR== Failed to load") < 4096)
    throw NoCounters(why_unreadable(outcome));
  return std::move(outcome.output);
}

std::string export_source_page(const fs::path& profiler, const fs::path& report, const char* form,
                               std::optional<std::size_t> launch) {
  std::vector<std::string> options{"--page=source", fmt::format("--print-source={}", form),
                                   fmt::format("--metrics={}", kSourceColumns)};
  if (launch)
    options.insert(options.end(), {fmt::format("--launch-skip={}", *launch), "--launch-count=1"});
  return export_page(profiler, report, options);
}

std::vector<ReportedKernel> read_report(const fs::path& profiler, const fs::path& report) {
  const RawPage raw(export_page(profiler, report, {"--page=raw"}));
  std::vector<Chosen> chosen = longest_of_each_kernel(raw);
  const std::size_t launches = raw.launches().size();
  if (launches == 1 || launches > kMostLaunchesAtOnce ||
      !read_code_at_once(profiler, report, raw, chosen)) {
    parallel_for(std::min(chosen.size(), kMostKernelsOneByOne), [&](std::size_t i) {
      auto [functions, lines] = source_of(profiler, report, chosen[i].launch);
      InstructionsByAddress all;
      for (SassFunction& function : functions) all.merge(function.instructions);
      chosen[i].take(std::move(all), lines);
    });
  }
  std::vector<ReportedKernel> kernels(chosen.size());
  parallel_for(chosen.size(), [&](std::size_t i) {
    kernels[i] = std::move(chosen[i].kernel);
    kernels[i].longest = raw.profile_of(chosen[i].launch, chosen[i].code);
    kernels[i].longest.source = std::move(chosen[i].texts);
  });
  return kernels;
}

}  // namespace clinic
