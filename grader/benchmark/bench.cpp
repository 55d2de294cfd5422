#include "benchmark/bench.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/check.h"
#include "result/result_json.h"
#include "support/parallel.h"

namespace clinic {
namespace {

/// A page that several of them share counts once.
double trusted_megabytes() {
  double kilobytes = 0;
  for (const fs::path& process : sorted_entries("/proc")) {
    try {
      const std::string name = read_file(process / "comm");
      if (name != "grader\n" && name != "judge\n") continue;
      const std::string sizes = read_file(process / "smaps_rollup");
      if (const std::size_t at = sizes.find("Pss:"); at != std::string::npos)
        kilobytes += std::stod(sizes.substr(at + 4));
    } catch (const std::system_error&) {
      continue;  // Not a process, or one that has just ended.
    }
  }
  return kilobytes * 1024 / 1e6;
}

}  // namespace

MemoryWatch::MemoryWatch()
    : watcher_([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(200)))
          peak_ = std::max(peak_.load(), trusted_megabytes());
      }) {}

std::string tally(const std::vector<Result>& results) {
  std::map<Status, int> counts;
  for (const Result& result : results) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string mean_stage_seconds(const std::vector<Result>& results) {
  std::vector<double> means;
  for (const auto stage : {&StageSeconds::compiling, &StageSeconds::starting, &StageSeconds::cases,
                           &StageSeconds::hazards, &StageSeconds::timing}) {
    double& mean = means.emplace_back();
    for (const Result& result : results)
      mean += result.stage_seconds.*stage / static_cast<double>(results.size());
  }
  return fmt::format("{:.2f}", fmt::join(means, " / "));
}

std::vector<Result> Bench::grade(const Lesson& lesson, const fs::path& file,
                                 std::size_t times) const {
  std::vector<Result> results(times);
  for (Result& result : results) result = check(host, lesson, Submission::from_file(file), {});
  return results;
}

std::string Bench::machine() const {
  if (!host.card) return fmt::format("No GPU, {} cores", usable_cores());
  return fmt::format("{}, driver {}, nvcc {}, {} cores, sandbox: {}", host.card->name,
                     host.card->driver, host.facts.version, usable_cores(), host.sandbox.level());
}

void compile_directly(const GradingHost& host, const fs::path& file, const fs::path& module,
                      std::vector<std::string> options, NeededArchitecture needed) {
  options.insert(options.end(),
                 {"-std=c++20", "-O3", needed.option_for(host.card.value().architecture), "-shared",
                  "-cudart=shared", "-Xcompiler=-fPIC", "-o", module, fs::absolute(file)});
  const Outcome outcome = run(host.toolkit.nvcc_command(options, module.parent_path(), Sandbox()));
  if (!outcome.succeeded()) throw std::runtime_error(outcome.output);
}

bool uses_cub_or_thrust(const std::string& text) {
  return text.find("<cub/") != std::string::npos || text.find("<thrust/") != std::string::npos;
}

void print_header(const std::vector<std::string>& columns) {
  fmt::print("\n| {} |\n|{}|\n", fmt::join(columns, " | "),
             fmt::join(std::vector<std::string>(columns.size(), " --- "), "|"));
}

}  // namespace clinic
