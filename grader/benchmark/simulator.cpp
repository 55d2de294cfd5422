#include "benchmark/simulator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "check/check.h"
#include "check/compiled_lesson.h"
#include "check/judge_process.h"
#include "check/simulation.h"
#include "collect/profiler.h"
#include "host/gpu_lock.h"
#include "profile/simulated.h"
#include "result/result_json.h"
#include "support/clock.h"
#include "support/parallel.h"

namespace clinic {
namespace {

constexpr int kSeeds = 5;
constexpr int kFirstCountedLesson = 2;
constexpr int kLastCountedLesson = 5;

std::string speed_cells(const Bench& bench, const Lesson& lesson, const fs::path& file) {
  const auto check_with = [&](int seed) {
    return bench.workspace
        .grader(
            {"check", lesson.id, "--file", file, "--cpu", "--json", "--seed", std::to_string(seed)})
        .result();
  };
  check_with(1);  // Compiles all that a check needs, so that no timed one does.
  double longest = 0;
  CaseCount cases;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const Stopwatch watch;
    const Result result = check_with(seed);
    if (!result.is_right()) throw std::runtime_error(file.string() + ": " + result.message);
    if (watch.seconds() < longest) continue;
    longest = watch.seconds();
    cases = result.cases;
  }
  return fmt::format("{:.1f} s, {} of {} cases", longest, cases.passed, cases.total);
}

/// A seed fixes each case's inputs and expected outputs, so two runs that both pass have equal
/// integers, and reals within the lesson's tolerance of one value.
std::string outputs_cell(const GradingHost& host, const Lesson& lesson, const fs::path& module) {
  const std::uint64_t seed = CheckOptions::fresh_seed();
  const Programs programs{tests_module(host, lesson), module};
  const CasesReport simulated = Simulation(host, lesson, programs, seed).run_cases();
  if (simulated.failure) return "simulator: " + simulated.failure->message;
  const FileLock gpu_lock = lock_gpu(*host.card, FileLock::Mode::shared);
  const CasesReport real =
      JudgeProcess(host.installation, job_for(host, lesson, CasesMode::full, seed))
          .run_cases(programs);
  return real.failure ? "GPU: " + real.failure->message
                      : fmt::format("agree in {} cases", simulated.cases.passed);
}

std::string count_cells(const GradingHost& host, const Lesson& lesson, const fs::path& file) {
  const ScratchFolder scratch;
  const fs::path report = scratch.path() / "kernel.ncu-rep";
  collect_report(host, lesson, source_of_file(lesson, file), report, Simulation::kCapacity);
  const Code measured = parse_profile(export_pages(host.toolkit.profiler.value(), report)).code;
  const Code simulated =
      simulated_profile(
          Simulation(host, lesson, {tests_module(host, lesson), trusted_module(host, lesson, file)},
                     1)
              .count()
              .counts.at(0),
          true, host.architecture())
          .code;
  const auto both = [&](const Code::Quantity& count) {
    return fmt::format("{:.0f} / {:.0f}", simulated.sum(count), measured.sum(count));
  };
  return both(&Instruction::sectors) + " | " +
         both([](const Instruction& each) { return each.wavefronts - each.ideal_wavefronts; });
}

}  // namespace

void print_simulator_speed(const Bench& bench) {
  print_header({"lesson", "starter", "reference"});
  for (const Lesson* lesson : bench.lessons) {
    fmt::print("| {} | {} | {} |\n", lesson->id, speed_cells(bench, *lesson, lesson->baseline()),
               speed_cells(bench, *lesson, lesson->reference()));
  }
}

void print_simulator_agreement(const Bench& bench) {
  std::vector<std::pair<const Lesson*, fs::path>> kernels;
  for (const Lesson* lesson : bench.lessons) {
    kernels.insert(kernels.end(), {{lesson, lesson->baseline()}, {lesson, lesson->reference()}});
    for (const fs::path& file : lesson->variants()) kernels.emplace_back(lesson, file);
  }
  std::vector<std::string> rows(kernels.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    const auto& [lesson, file] = kernels[i];
    const bool is_counted =
        lesson->number() >= kFirstCountedLesson && lesson->number() <= kLastCountedLesson;
    rows[i] =
        fmt::format("| {} | {} | {} | {} |\n", lesson->id, file.filename().string(),
                    outputs_cell(bench.host, *lesson, trusted_module(bench.host, *lesson, file)),
                    is_counted ? count_cells(bench.host, *lesson, file) : "|");
  });
  print_header(
      {"lesson", "file", "outputs", "sectors, simulated / ncu", "bank conflicts, simulated / ncu"});
  for (const std::string& row : rows) fmt::print("{}", row);
}

}  // namespace clinic
