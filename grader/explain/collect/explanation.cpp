#include "collect/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "check/compiled_lesson.h"
#include "collect/fault_counts.h"
#include "collect/profiler.h"
#include "collect/traced_call.h"
#include "rules/problem_rules.h"
#include "rules/rules.h"
#include "rules/suspects.h"

namespace clinic {
namespace {

constexpr int kPartOfCases = 3;
constexpr double kLeastHotShare = 0.01;

/// The profiled call is at the planned size, and is larger than a timed one that stays in L2.
double least_bytes_of(const std::optional<Timing>& timing) {
  return timing && !timing->in_cache && timing->size == timing->planned_size ? timing->bytes : 0;
}

Explanation from_counters(const GradingHost& host, const Lesson& lesson, const Source& source,
                          double least_bytes, const ExplainOptions& options) {
  const ScratchFolder scratch;
  const auto profile = [&](const Source& kernel, const fs::path& report) {
    try {
      collect_report(host, lesson, kernel, report);
      return parse_profiles(export_pages(host.toolkit.profiler.value(), report));
    } catch (const NoCounters&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw NoCounters(fmt::format("Nsight Compute ran, but {}", error.what()));
    }
  };
  options.on_stage("profiling your kernel");
  const std::vector<Profile> learner =
      profile(source, options.keep_report.value_or(scratch.path() / "learner.ncu-rep"));
  const Source baseline = source_of_file(lesson, lesson.baseline());
  if (source.has_text_of(baseline)) return explain_counters(learner, learner, least_bytes);
  options.on_stage("profiling the baseline");
  return explain_counters(profile(baseline, scratch.path() / "baseline.ncu-rep"), learner,
                          least_bytes);
}

Explanation from_suspects(const GradingHost& host, const Source& source, const Result& graded,
                          const std::string& why) {
  const std::optional<Timing> timing = graded.speedup ? graded.timing : std::nullopt;
  Diagnosis diagnosis = find_suspects(host.compiler().list(source), timing,
                                      host.card ? host.card->multiprocessors : 0);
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

void add_simulation(const GradingHost& host, const Lesson& lesson, const Source& source,
                    std::uint64_t seed, Explanation& explanation) {
  const Source starter = source_of_file(lesson, lesson.baseline());
  std::future<CallCounts> meanwhile;
  if (!source.has_text_of(starter))
    meanwhile = std::async(std::launch::async,
                           [&] { return simulated_counts(host, lesson, starter, seed); });
  const CallCounts counts = simulated_counts(host, lesson, source, seed);
  const CallCounts baseline = meanwhile.valid() ? meanwhile.get() : counts;
  explanation.accesses = worst_accesses(baseline.front(), counts.front());
  if (explanation.evidence == "counters") return;

  auto [profile, diagnosis, has_stack] = diagnose_counts(host, source, counts);
  explanation.evidence = "simulation";
  explanation.kernel = profile.kernel;
  explanation.lines = counts_by_line(profile);
  std::ranges::move(simulated_figures(diagnose_counts(host, starter, baseline).longest, profile),
                    std::back_inserter(explanation.figures));
  if (explanation.limit.empty()) {
    // Only a timing knows the card, and the grid at the benchmark's size.
    const auto idle =
        std::ranges::find(explanation.findings, "idle_multiprocessors", &Finding::name);
    if (idle != explanation.findings.end()) {
      std::erase_if(diagnosis.findings,
                    [&](const Finding& each) { return each.name == idle->name; });
      diagnosis.findings.insert(diagnosis.findings.begin(), *idle);
    }
    explanation.findings = std::move(diagnosis.findings);
    std::ranges::move(diagnosis.notes, std::back_inserter(explanation.notes));
  }
  explanation.notes.emplace_back(
      "These counts are simulated, on a small problem. They show waste, and not how much time it "
      "costs.");
}

Explanation from_best_evidence(const GradingHost& host, const Lesson& lesson, const Source& source,
                               const Result& graded, const ExplainOptions& options) {
  if (!graded.is_right()) {
    return from_suspects(host, source, graded,
                         "A kernel is profiled only once it is known to be right, so this is only "
                         "what the compiler shows.");
  }
  if (graded.simulated)
    return from_suspects(host, source, graded, "It did not run on a GPU, so there are no times.");
  try {
    return from_counters(host, lesson, source, least_bytes_of(graded.timing), options);
  } catch (const NoCounters& why) {
    return from_suspects(host, source, graded,
                         fmt::format("There are no hardware counters: {}.", why.what()));
  }
}

/// Adds each kernel's time, and for an end-to-end lesson what lies between the kernels.
void add_traced_call(const GradingHost& host, const Lesson& lesson, const Source& source,
                     const Timing& timing, Explanation& explanation) {
  const Source starter = source_of_file(lesson, lesson.baseline());
  const Work learner = trace_call(host, lesson, source);
  if (learner.activities.empty()) return;
  const Work baseline = source.has_text_of(starter) ? learner : trace_call(host, lesson, starter);
  const auto put_first = [](auto& list, const auto& more) {
    list.insert(list.begin(), more.begin(), more.end());
  };
  put_first(explanation.figures, kernel_figures(baseline, learner));
  if (!lesson.end_to_end) return;

  put_first(explanation.figures, wall_time_figures(baseline, learner));
  std::vector<Finding>& findings = explanation.findings;
  const double share = learner.kernel_seconds / learner.wall_seconds;
  for (Finding& each : findings) scale_to_whole(each, share);
  std::erase_if(findings, [&](const Finding& each) {
    return (each.weight > 0 ? each.weight : share) < kLeastShareOfCall;
  });
  if (share < 1 - kLeastShareOfCall) explanation.limit.clear();
  put_first(findings, diagnose_call(learner, timing.link_seconds));
  std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
  explanation.notes.emplace_back(
      "The parts of the time are from a traced call, in which each launch takes a little longer "
      "than in a timed one.");
}

/// To name a case would give its diagnosis away.
bool teaches(const Lesson& lesson, const std::string& fault) {
  return lesson.part < kPartOfCases && std::ranges::count(lesson.bottleneck, fault) > 0;
}

fs::path memory_of(const Course& course, const std::string& lesson) {
  return course.state_folder() / "explanations" / (lesson + ".json");
}

}  // namespace

Explanation explain_counters(const std::vector<Profile>& baselines,
                             const std::vector<Profile>& learners, double least_bytes) {
  const Profile& learner = learners.front();
  const auto namesake = std::ranges::find(baselines, learner.kernel, &Profile::kernel);
  const Profile& baseline = namesake != baselines.end() ? *namesake : baselines.front();
  Diagnosis diagnosis = diagnose_problem(learners, least_bytes);
  Explanation explanation;
  explanation.evidence = "counters";
  explanation.kernel = learner.kernel;
  explanation.limit = std::move(diagnosis.limit);
  explanation.findings = std::move(diagnosis.findings);
  explanation.notes = std::move(diagnosis.notes);
  explanation.figures = figures_of(baseline, learner);
  explanation.stalls = stalls_of(baseline, learner);

  const double samples = learner.code.sum(&Instruction::samples);
  for (const auto& [line, own] : learner.code.by_line(&Instruction::samples)) {
    if (line.file.ends_with(".cu") && own > kLeastHotShare * samples)
      explanation.hot_lines.push_back({line.number, own / samples});
  }
  if (learner.share_of_time < 0.95) {
    explanation.notes.push_back(
        fmt::format("The counters in the tables are of {}, which has {} of the kernels' time.",
                    learner.kernel, percent(learner.share_of_time)));
  }
  return explanation;
}

Explanation explain(const GradingHost& host, const Course& course, const Source& source,
                    const Result& graded, const ExplainOptions& options) {
  const Lesson& lesson = course.find(graded.lesson);
  Explanation explanation = from_best_evidence(host, lesson, source, graded, options);
  if (graded.is_right()) {
    options.on_stage("counting on the simulator");
    try {
      add_simulation(host, lesson, source, graded.provenance.seed, explanation);
    } catch (const std::runtime_error& error) {
      explanation.notes.push_back(fmt::format("There are no simulated counts: {}", error.what()));
    }
  }
  if (graded.is_right() && graded.timing &&
      (lesson.end_to_end || graded.timing->launches.size() > 1)) {
    options.on_stage("tracing a call");
    try {
      add_traced_call(host, lesson, source, *graded.timing, explanation);
    } catch (const std::runtime_error& error) {
      explanation.notes.push_back(fmt::format("A call could not be traced: {}", error.what()));
    }
  }
  explanation.lesson = graded.lesson;
  explanation.source_hash = graded.provenance.source_hash;
  // A capstone has several faults, which earlier lessons teach.
  const auto is_its_one_fault = [&](const std::string& fault) {
    return lesson.bottleneck.size() == 1 && teaches(lesson, fault);
  };
  for (Finding& finding : explanation.findings) {
    finding.lesson =
        is_its_one_fault(finding.name) ? lesson.id : lesson_teaching(course, finding.name);
    finding.file = fs::path(finding.file).filename();  // The copy that was compiled is gone.
  }
  return explanation;
}

std::string lesson_teaching(const Course& course, const std::string& fault) {
  const auto teacher = std::ranges::find_if(
      course.lessons(), [&](const Lesson& each) { return teaches(each, fault); });
  return teacher != course.lessons().end() ? teacher->id : "";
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
    if (explanation.source_hash == KernelFiles::read(lesson.learner_file()).value().hash())
      return explanation;
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;  // It is only a cache, which the next explain replaces.
  }
}

}  // namespace clinic
