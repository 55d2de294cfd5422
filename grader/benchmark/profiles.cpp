#include "benchmark/profiles.h"

#include <fmt/format.h>

#include "check/compiled_lesson.h"
#include "collect/profiler.h"
#include "course/costs_file.h"
#include "rules/problem_rules.h"
#include "support/parallel.h"

namespace clinic {
namespace {

std::string findings_on(const GradingHost& host, const Lesson& lesson, const fs::path& file,
                        const std::string& stem) {
  const ScratchFolder scratch;
  const fs::path report = scratch.path() / "kernel.ncu-rep";
  collect_report(host, lesson, source_of_file(lesson, file), report);
  const NcuPages pages = export_pages(host.toolkit.profiler.value(), report);
  write_file(stem + ".raw.csv", pages.raw);
  write_file(stem + ".source.csv", pages.source);
  for (std::size_t i = 0; i < pages.other_sources.size(); ++i)
    write_file(fmt::format("{}.source-{}.csv", stem, i), pages.other_sources[i]);

  const std::optional<Costs> costs = recorded_costs(lesson);
  const Diagnosis diagnosis =
      diagnose_problem(parse_profiles(pages), costs && !costs->in_cache ? costs->bytes : 0);
  std::string names = diagnosis.limit.empty() ? "" : "at a limit";
  for (const Finding& finding : diagnosis.findings)
    names += (names.empty() ? "" : ", ") + finding.name;
  return names;
}

}  // namespace

void print_diagnoses(const Bench& bench, const fs::path& folder) {
  std::vector<std::string> rows(bench.lessons.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    const Lesson& lesson = *bench.lessons[i];
    const std::string stem = folder / lesson.id;
    rows[i] = fmt::format("| {} | {} | {} |\n", lesson.id,
                          findings_on(bench.host, lesson, lesson.baseline(), stem + ".starter"),
                          findings_on(bench.host, lesson, lesson.reference(), stem + ".reference"));
  });
  print_header({"lesson", "starter", "reference"});
  for (const std::string& row : rows) fmt::print("{}", row);
}

}  // namespace clinic
