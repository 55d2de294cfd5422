#include "benchmark/mutants.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

#include "benchmark/mutant_choice.h"
#include "check/compiled_lesson.h"
#include "schedule/scheduler.h"
#include "support/clock.h"
#include "support/parallel.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kSurvivorList = "grader/benchmark/surviving_mutants.yaml";
/// Besides those that touch synchronisation.
constexpr std::size_t kMutantsALesson = 13;
/// Fixed, so that a survivor can be graded again with the same cases.
constexpr std::uint64_t kMutantSeed = 1;

using MutantKey = std::pair<std::string, LineChange>;

enum class Fate : std::uint8_t {
  rejected_on_simulator,
  rejected_with_gpu,
  harmless,
  left_for_gpu,
  unexplained
};

/// Each is `harmless` or `left_for_gpu`.
using SurvivorList = std::map<MutantKey, Fate>;

struct GradedMutant : GradingJob {
  Mutant mutant;

  [[nodiscard]] bool is_rejected() const {
    return result.status == Status::wrong_answer || result.status == Status::runtime_error ||
           result.status == Status::timeout;
  }
};

SurvivorList read_survivor_list() try {
  SurvivorList list;
  for (const YAML::Node& entry : YAML::Load(read_file(kSurvivorList))) {
    const auto text = [&](const char* field) {
      auto value = entry[field].as<std::string>("");
      if (value.empty())
        throw YAML::Exception(entry.Mark(), fmt::format("this entry has no \"{}\"", field));
      return value;
    };
    text("reason");
    list[{text("file"), {text("after"), text("line"), text("becomes")}}] =
        entry["only_a_gpu_rejects_it"].as<bool>(false) ? Fate::left_for_gpu : Fate::harmless;
  }
  return list;
} catch (const YAML::Exception& error) {
  throw std::runtime_error(fmt::format("{}: {}", kSurvivorList, error.what()));
}

/// A mutant as the list would have it, but for the reason.
std::string as_list_entry(const MutantKey& key) {
  const auto quoted = [](const std::string& text) { return replace_all(text, "'", "''"); };
  return fmt::format("- file: {}\n  after: '{}'\n  line: '{}'\n  becomes: '{}'\n", key.first,
                     quoted(key.second.after), quoted(key.second.line), quoted(key.second.becomes));
}

fs::path original_of(const Lesson& lesson, const Mutant& mutant) {
  return lesson.solution_folder.parent_path() / mutant.file;
}

std::vector<Mutant> candidates_of(const Lesson& lesson) {
  std::vector<fs::path> files = lesson.variants();
  files.push_back(lesson.reference());
  std::vector<Mutant> candidates;
  for (const fs::path& file : files) {
    const Source source = source_of_file(lesson, file);
    if (uses_cub_or_thrust(source.text)) continue;
    for (Mutation& mutation : mutations_of(source.text)) {
      candidates.push_back(
          {std::move(mutation), file.lexically_relative(lesson.solution_folder.parent_path())});
    }
  }
  return candidates;
}

/// Whether a mutant compiles, and to something else than its original.
bool is_a_new_program(const GradingHost& host, const Lesson& lesson, const Mutant& mutant) {
  const Compiled compiled = host.compiler().compile(source_for(lesson, {mutant.text}));
  const std::optional<fs::path>& module = compiled.module;
  if (!module && compiled.refusal != Refusal::source)
    throw std::runtime_error("nvcc could not work on this machine:\n" + compiled.diagnostics);
  if (!module || mutant.is_in_solve) return module.has_value();
  const auto code_of = [](const fs::path& file) {
    return without_line_information(read_file(ptx_beside(file)));
  };
  return code_of(*module) != code_of(trusted_module(host, lesson, original_of(lesson, mutant)));
}

GradedMutant job_of(const Lesson& lesson, const Mutant& mutant) {
  GradedMutant job;
  job.mutant = mutant;
  job.lesson = &lesson;
  job.submission = {mutant.file, KernelFiles{mutant.text}};
  job.options.seed = kMutantSeed;
  job.options.timed = false;
  return job;
}

std::vector<GradedMutant> mutants_left_for_gpu(const Bench& bench, SurvivorList list) {
  std::vector<GradedMutant> left;
  for (const Lesson* lesson : bench.lessons) {
    for (const Mutant& mutant : candidates_of(*lesson)) {
      const auto entry = list.extract(mutant.key());
      if (entry && entry.mapped() == Fate::left_for_gpu) left.push_back(job_of(*lesson, mutant));
    }
  }
  return left;
}

std::vector<GradedMutant> choose_mutants(const Bench& bench) {
  std::vector<MutantChooser> choosers;
  choosers.reserve(bench.lessons.size());
  for (const Lesson* lesson : bench.lessons)
    choosers.emplace_back(candidates_of(*lesson), kMutantsALesson);
  for (bool has_tried = true; has_tried;) {
    std::vector<std::pair<std::size_t, Mutant>> trying;
    for (std::size_t at = 0; at < choosers.size(); ++at) {
      for (Mutant& mutant : choosers[at].propose()) trying.emplace_back(at, std::move(mutant));
    }
    std::vector<char> is_new(trying.size());
    parallel_for(trying.size(), [&](std::size_t i) {
      const auto& [at, mutant] = trying[i];
      is_new[i] = is_a_new_program(bench.host, *bench.lessons[at], mutant) ? 1 : 0;
    });
    for (std::size_t i = 0; i < trying.size(); ++i) {
      if (is_new[i] != 0) choosers[trying[i].first].keep(std::move(trying[i].second));
    }
    has_tried = !trying.empty();
  }
  std::vector<GradedMutant> chosen;
  for (std::size_t at = 0; at < choosers.size(); ++at) {
    for (const Mutant& mutant : choosers[at].kept())
      chosen.push_back(job_of(*bench.lessons[at], mutant));
  }
  return chosen;
}

void grade_those_left(const GradingHost& host, std::vector<GradedMutant>& mutants,
                      Simulate simulate) {
  std::vector<GradingJob*> left;
  for (GradedMutant& each : mutants) {
    each.options.simulate = simulate;
    if (!each.is_rejected()) left.push_back(&each);
  }
  const bool uses_gpu = simulate != Simulate::always;
  const Stopwatch watch;
  run_jobs({host}, left);
  fmt::print("Graded {} {} in {:.0f} s.\n", left.size(),
             uses_gpu ? "with the GPU" : "on the simulator alone", watch.seconds());
}

Fate fate_of(const GradedMutant& graded, const SurvivorList& list) {
  if (graded.is_rejected())
    return graded.result.simulated ? Fate::rejected_on_simulator : Fate::rejected_with_gpu;
  // A mutant that got no verdict has shown nothing, even if it is listed.
  const auto entry = list.find(graded.mutant.key());
  if (!graded.result.is_right() || entry == list.end()) return Fate::unexplained;
  return entry->second == Fate::harmless || graded.result.simulated ? entry->second
                                                                    : Fate::unexplained;
}

/// The largest sizes are checked only while timing, which is too slow to do for every mutant.
void time_those_unexplained(const GradingHost& host, std::vector<GradedMutant>& mutants,
                            const SurvivorList& list) {
  std::vector<GradingJob*> left;
  for (GradedMutant& each : mutants) {
    if (fate_of(each, list) != Fate::unexplained) continue;
    each.options.timed = true;
    left.push_back(&each);
  }
  run_jobs({host}, left);
  fmt::print("Graded {} in full.\n", left.size());
}

void print_fates(const std::vector<GradedMutant>& mutants, const SurvivorList& list) {
  using Row = std::array<std::size_t, 6>;  // All, and then each Fate.
  std::array<Row, kMutatorNames.size()> rows{};
  Row all{};
  for (const GradedMutant& each : mutants) {
    for (Row* row : {&rows.at(static_cast<std::size_t>(each.mutant.mutator)), &all}) {
      ++row->front();
      ++row->at(1 + static_cast<std::size_t>(fate_of(each, list)));
    }
  }
  print_header({"mutation", "mutants", "rejected by the simulator alone", "rejected with the GPU",
                "listed as harmless", "left for a GPU", "unexplained"});
  for (std::size_t at = 0; at < rows.size(); ++at)
    fmt::print("| {} | {} |\n", kMutatorNames.at(at), fmt::join(rows.at(at), " | "));
  fmt::print("| all | {} |\n", fmt::join(all, " | "));
}

std::string outcome_of(const Result& result) {
  if (result.is_right()) return "found right";
  return fmt::format("{}: {}", name_of(result.status), split(result.message, '\n').front());
}

void print_section(const char* heading, const std::string& body) {
  if (!body.empty()) fmt::print("\n{}:\n\n{}", heading, body);
}

/// @return whether every survivor is listed
bool print_survivors(const std::vector<GradedMutant>& mutants, const SurvivorList& list) {
  std::map<Fate, std::string> listed;
  std::string unexplained;
  for (const GradedMutant& each : mutants) {
    const Mutant& mutant = each.mutant;
    const Fate fate = fate_of(each, list);
    if (fate == Fate::harmless || fate == Fate::left_for_gpu) {
      listed[fate] +=
          fmt::format("- {}:{}: `{}`\n", mutant.file, mutant.line_number, mutant.change.becomes);
    } else if (fate == Fate::unexplained) {
      unexplained += fmt::format("# Line {}, {}\n{}", mutant.line_number, outcome_of(each.result),
                                 as_list_entry(mutant.key()));
    }
  }
  print_section("Survivors that are listed as harmless", listed[Fate::harmless]);
  print_section("Wrong, and listed as beyond the simulator", listed[Fate::left_for_gpu]);
  print_section("Survivors that are not explained", unexplained);
  return unexplained.empty();
}

void print_stale_entries(const Bench& bench, const std::vector<GradedMutant>& mutants,
                         SurvivorList list) {
  std::string rejected;
  for (const GradedMutant& each : mutants) {
    const auto entry = list.find(each.mutant.key());
    if (entry == list.end() || !each.is_rejected()) continue;
    if (entry->second == Fate::harmless || each.result.simulated)
      rejected +=
          fmt::format("# {}\n{}", outcome_of(each.result), as_list_entry(each.mutant.key()));
  }
  print_section("Stale entries, whose mutant was rejected", rejected);

  for (const Lesson& lesson : bench.course.lessons()) {
    for (const Mutant& mutant : candidates_of(lesson)) list.erase(mutant.key());
  }
  std::string gone;
  for (const auto& [key, fate] : list) gone += as_list_entry(key);
  print_section("Stale entries, whose code is no longer there", gone);
}

}  // namespace

bool print_mutants(const Bench& bench, MutantGrading grading) {
  const SurvivorList list = read_survivor_list();
  const Stopwatch watch;
  std::vector<GradedMutant> mutants = grading == MutantGrading::left_for_gpu
                                          ? mutants_left_for_gpu(bench, list)
                                          : choose_mutants(bench);
  if (mutants.empty()) throw std::runtime_error("These lessons have no such mutant.");
  fmt::print("\nChose {}, {} of them in solve(), in {:.0f} s.\n", counted(mutants.size(), "mutant"),
             std::ranges::count_if(
                 mutants, [](const GradedMutant& each) { return each.mutant.is_in_solve; }),
             watch.seconds());
  if (grading == MutantGrading::simulator_first || grading == MutantGrading::on_simulator)
    grade_those_left(bench.host, mutants, Simulate::always);
  if (grading != MutantGrading::on_simulator) {
    grade_those_left(bench.host, mutants, Simulate::as_needed);
    time_those_unexplained(bench.host, mutants, list);
  }
  print_fates(mutants, list);
  const bool is_explained = print_survivors(mutants, list);
  print_stale_entries(bench, mutants, list);
  return is_explained;
}

}  // namespace clinic
