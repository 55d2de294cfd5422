#include "diagnose/explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/profiler.h"
#include "diagnose/rules.h"
#include "diagnose/suspects.h"
#include "support/hash.h"

namespace clinic {
namespace {

constexpr double kLeastHotShare = 0.01;

Explanation from_counters(const Station& station, const Lesson& lesson, const Source& source,
                          const ExplainOptions& options) {
  const ScratchFolder scratch;
  const auto profile = [&](const Source& kernel, const fs::path& report) {
    collect_report(station, lesson, kernel, report);
    try {
      return parse_profile(export_pages(station.toolkit.profiler.value(), report), kernel.name);
    } catch (const std::runtime_error& error) {
      throw NoCounters(fmt::format("Nsight Compute ran, but {}", error.what()));
    }
  };
  options.on_stage("profiling your kernel");
  const Profile learner =
      profile(source, options.keep_report.value_or(scratch.path() / "learner.ncu-rep"));
  const Source baseline = source_for(lesson, read_file(lesson.baseline()));
  if (baseline.text == source.text) return explain_counters(learner, learner);
  options.on_stage("profiling the baseline");
  return explain_counters(profile(baseline, scratch.path() / "baseline.ncu-rep"), learner);
}

Explanation from_suspects(const Station& station, const Source& source, const Result& graded,
                          const std::string& why) {
  const std::optional<Timing> timing = graded.speedup ? graded.timing : std::nullopt;
  Diagnosis diagnosis = find_suspects(station.compiler().list(source), timing,
                                      station.card ? station.card->multiprocessors : 0);
  Explanation explanation;
  explanation.evidence = timing ? "timing" : "compiler";
  explanation.limit = std::move(diagnosis.limit);
  explanation.findings = std::move(diagnosis.findings);
  explanation.notes = {why};
  if (timing) {
    const auto bandwidth = [&](const Measurement& kernel) {
      return timing->bytes / kernel.seconds;
    };
    const double before = bandwidth(timing->baseline);
    const double after = bandwidth(timing->learner);
    const double copy = timing->copy_bytes_per_second;
    explanation.figures = {
        {"time", "us", 1e6 * timing->baseline.seconds, 1e6 * timing->learner.seconds},
        {"useful bandwidth", "GB/s", before / 1e9, after / 1e9},
        {"share of a copy's", "%", 100 * before / copy, 100 * after / copy}};
  }
  return explanation;
}

Explanation from_best_evidence(const Station& station, const Lesson& lesson, const Source& source,
                               const Result& graded, const ExplainOptions& options) {
  if (!station.card)
    return from_suspects(station, source, graded,
                         "With no GPU, this is only what the compiler shows.");
  if (!graded.speedup && graded.status != Status::inconclusive) {
    return from_suspects(
        station, source, graded,
        "A kernel is profiled only once it is right, so this is only what the compiler shows.");
  }
  try {
    return from_counters(station, lesson, source, options);
  } catch (const NoCounters& why) {
    return from_suspects(station, source, graded,
                         fmt::format("There are no hardware counters: {}.", why.what()));
  }
}

fs::path memory_of(const Course& course, const std::string& lesson) {
  return course.state_folder() / "explanations" / (lesson + ".json");
}

}  // namespace

Explanation explain_counters(const Profile& baseline, const Profile& learner) {
  Diagnosis diagnosis = diagnose(learner);
  Explanation explanation;
  explanation.evidence = "counters";
  explanation.kernel = learner.kernel;
  explanation.limit = std::move(diagnosis.limit);
  explanation.findings = std::move(diagnosis.findings);
  explanation.figures = figures_of(baseline, learner);
  explanation.stalls = stalls_of(baseline, learner);

  const double samples = learner.code.sum(&Instruction::samples);
  for (const auto& [line, own] : learner.code.by_line(&Instruction::samples)) {
    if (line > 0 && own > kLeastHotShare * samples)
      explanation.hot_lines.push_back({line, own / samples});
  }
  if (learner.share_of_time < 0.95) {
    explanation.notes.push_back(
        fmt::format("This is of your longest launch, which takes {} of the kernels' time.",
                    percent(learner.share_of_time)));
  }
  return explanation;
}

Explanation explain(const Station& station, const Course& course, const Source& source,
                    const Result& graded, const ExplainOptions& options) {
  Explanation explanation =
      from_best_evidence(station, course.find(graded.lesson), source, graded, options);
  explanation.lesson = graded.lesson;
  explanation.source_hash = graded.provenance.source_hash;
  for (Finding& finding : explanation.findings) {
    const auto teacher = std::ranges::find_if(course.lessons(), [&](const Lesson& each) {
      return std::ranges::count(each.bottleneck, finding.name) > 0;
    });
    if (teacher != course.lessons().end()) finding.lesson = teacher->id;
  }
  return explanation;
}

void remember(const Course& course, const Explanation& explanation) {
  write_file(memory_of(course, explanation.lesson),
             dump({{"schema", 1}, {"explanation", explanation}}, 1) + "\n");
}

std::optional<Explanation> recall(const Course& course, const Lesson& lesson) {
  const fs::path file = memory_of(course, lesson.id);
  if (!fs::exists(file) || !fs::is_regular_file(lesson.learner_file())) return std::nullopt;
  try {
    Explanation explanation = Json::parse(read_file(file)).at("explanation");
    if (explanation.source_hash == sha256(read_file(lesson.learner_file()))) return explanation;
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;  // It is only a cache, which the next explain replaces.
  }
}

}  // namespace clinic
