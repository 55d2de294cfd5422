// Measures the references and the grader on this machine's GPU, and prints docs/references.md and
// the tables of docs/measurements.md. Run it in the project's root folder.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <numeric>

#include "benchmark/bench.h"
#include "benchmark/classes.h"
#include "benchmark/corpus_score.h"
#include "benchmark/handouts.h"
#include "benchmark/large_classes.h"
#include "benchmark/latency.h"
#include "benchmark/mutants.h"
#include "benchmark/profiles.h"
#include "benchmark/references.h"
#include "benchmark/simulator.h"
#include "benchmark/timeline_costs.h"
#include "benchmark/verify_speed.h"
#include "check/check.h"
#include "check/compiled_lesson.h"
#include "result/result_json.h"
#include "schedule/expected_verdict.h"
#include "schedule/scheduler.h"
#include "support/text.h"
#include "testing/gpu_load.h"

namespace clinic {
namespace {

/// "| verdicts | mean speedup | its deviation | highest score |"
std::string spread(const std::vector<Result>& results) {
  std::vector<double> speedups;
  double highest_score = 0;
  for (const Result& result : results) {
    if (result.speedup) speedups.push_back(*result.speedup);
    highest_score = std::max(highest_score, result.score.value_or(0));
  }
  if (speedups.size() < 2) return fmt::format("{} | | | {:g} |", tally(results), highest_score);
  const auto count = static_cast<double>(speedups.size());
  const double mean = std::accumulate(speedups.begin(), speedups.end(), 0.0) / count;
  double squares = 0;
  for (const double speedup : speedups) squares += (speedup - mean) * (speedup - mean);
  return fmt::format("{} | {} | {:.2f}% | {:g} |", tally(results), format_speedup(mean),
                     100 * std::sqrt(squares / (count - 1)) / mean, highest_score);
}

void repeatability(const Bench& bench, std::size_t times) {
  print_header({"lesson", "file", "verdicts", "speedup", "standard deviation", "highest score"});
  for (const Lesson* lesson : bench.lessons) {
    for (const fs::path& file : {lesson->plain_cure(), lesson->baseline()}) {
      fmt::print("| {} | {} | {}\n", lesson->id, file.filename().string(),
                 spread(bench.grade(*lesson, file, times)));
    }
  }
}

void under_load(const Bench& bench) {
  print_header(
      {"other process busy", "file", "verdicts", "speedup", "standard deviation", "highest score"});
  const Lesson& lesson = *bench.lessons.front();
  for (const double duty : {0.05, 0.3, 1.0}) {
    const GpuLoad load(bench.host, duty);
    for (const fs::path& file : {lesson.plain_cure(), lesson.baseline()}) {
      fmt::print("| {:g}% | {} | {}\n", 100 * duty, file.filename().string(),
                 spread(bench.grade(lesson, file, 3)));
    }
  }
}

/// Of the variants that fall short, and the starter, which are graded together as a class is.
void score_spread(const Bench& bench, std::size_t times) {
  print_header({"lesson", "file", "verdicts", "speedups", "scores"});
  for (const Lesson* lesson : bench.lessons) {
    std::vector<fs::path> files = lesson->variants();
    std::erase_if(files, [](const fs::path& file) {
      return expected_statuses(Submission::from_file(file)) != std::vector{Status::too_slow};
    });
    files.push_back(lesson->baseline());
    std::vector<GradingJob> jobs;
    jobs.reserve(files.size() * times);
    for (std::size_t i = 0; i < files.size() * times; ++i)
      jobs.push_back({lesson, Submission::from_file(files[i % files.size()])});
    run_jobs({bench.host}, addresses_of(jobs));

    for (std::size_t file = 0; file < files.size(); ++file) {
      std::vector<Result> results;
      for (std::size_t i = file; i < jobs.size(); i += files.size())
        results.push_back(jobs[i].result);
      const auto range_of = [&](std::optional<double> Result::* figure) {
        const auto [low, high] = std::ranges::minmax(results, {}, figure);
        return fmt::format("{:.2f} to {:.2f}", (low.*figure).value_or(NAN),
                           (high.*figure).value_or(NAN));
      };
      fmt::print("| {} | {} | {} | {} | {} |\n", lesson->id, files[file].filename().string(),
                 tally(results), range_of(&Result::speedup), range_of(&Result::score));
    }
  }
}

void print_table(Bench& bench, const std::string& table, std::size_t times,
                 const ClassChoice& choice) {
  if (table == "references") {
    print_references_page(bench);
    return;
  }
  fmt::print("\n{}\n", bench.machine());
  if (table == "latency") print_latency(bench);
  if (table == "scores") score_spread(bench, times);
  if (table == "repeatability") repeatability(bench, times);
  if (table == "load") under_load(bench);
  if (table == "diagnoses") print_diagnoses(bench, "build/profiles");
  if (table == "corpus") print_corpus_score(bench, fs::absolute("build/corpus"));
  if (table == "timeline") print_timeline_costs(bench);
  if (table == "class") print_class_speed(bench, choice);
  if (table == "intake") print_intake_speed(bench);
  if (table == "export") print_export_speed(bench);
  if (table == "simulator") print_simulator_speed(bench);
  if (table == "agreement") print_simulator_agreement(bench);
}

int run_benchmark(int argc, char** argv) {
  CLI::App app("Measures the grader on this machine's GPU.");
  std::vector<std::string> tables{"references", "latency", "repeatability", "load",
                                  "diagnoses",  "class",   "intake",        "simulator",
                                  "agreement",  "mutants", "handouts",      "export",
                                  "scores",     "corpus",  "timeline",      "verify"};
  std::vector<std::string> names;
  std::size_t times = 30;
  std::size_t free_mebibytes = 4096;
  ClassChoice choice;
  MutantGrading grading = MutantGrading::on_gpu;
  app.add_option("TABLE", tables, "Which tables to make")->check(CLI::IsMember(tables));
  app.add_option("--lessons", names, "Only these lessons");
  app.add_option("--times", times, "Gradings of each file, for repeatability and scores");
  app.add_option("--free-mebibytes", free_mebibytes, "The memory that verify is left");
  app.add_option("--students", choice.students, "The size of the class");
  app.add_flag("--right", choice.all_right,
               "A class of right kernels alone, with no loop beside it");
  app.add_option("--loop-with", choice.other_course,
                 "Also time the loop with the ./grade of this course");
  CLI::Option_group* mutants = app.add_option_group("Mutants");
  mutants->require_option(0, 1);
  const auto add_grading = [&](const char* flag, MutantGrading chosen, const char* help) {
    mutants->add_flag_callback(flag, [&grading, chosen] { grading = chosen; }, help);
  };
  add_grading("--cpu", MutantGrading::on_simulator, "Grade them on the simulator alone");
  add_grading("--simulator-first", MutantGrading::simulator_first,
              "Use the GPU only for those that the simulator does not reject");
  add_grading("--left-for-gpu", MutantGrading::left_for_gpu,
              "Grade only those that are listed as beyond the simulator");
  CLI11_PARSE(app, argc, argv);

  Bench bench;
  const auto needs_gpu = [&](const std::string& table) {
    return table != "intake" && table != "export" && table != "simulator" && table != "corpus" &&
           (table != "mutants" || grading != MutantGrading::on_simulator);
  };
  if (!bench.host.card && std::ranges::any_of(tables, needs_gpu))
    throw std::runtime_error(bench.host.why_no_card);
  bench.workspace.environment["XDG_CACHE_HOME"] = bench.host.cache.parent_path();
  for (const std::string& name : names) bench.lessons.push_back(&bench.course.find(name));
  if (names.empty()) {
    for (const Lesson& lesson : bench.course.lessons()) bench.lessons.push_back(&lesson);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int status = 0;
  for (const std::string& table : tables) {
    print_table(bench, table, times, choice);
    if (table == "mutants" && !print_mutants(bench, grading)) status = 1;
    if (table == "handouts" && !print_handout_targets(bench)) status = 1;
    if (table == "verify" && !print_verify_speed(bench, free_mebibytes)) status = 1;
  }
  return status;
}

}  // namespace
}  // namespace clinic

int main(int argc, char** argv) try {
  return clinic::run_benchmark(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
