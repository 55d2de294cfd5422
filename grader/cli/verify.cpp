#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/commands.h"
#include "result/result_json.h"
#include "rules/cures.h"
#include "schedule/expected_verdict.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

/// A misspelt fault is never found, so a learner with no GPU would move on with it still there.
void require_known_faults(const Lesson& lesson) {
  for (const std::string& fault : lesson.bottleneck) {
    if (!cure_for(fault).empty()) continue;
    throw InputError(fmt::format(
        "bottleneck in {} names \"{}\", which is not among the faults in docs/explain.md.",
        shown_path(lesson.folder / "lesson.yaml"), printable(fault)));
  }
}

Exit exit_of(const ExpectedVerdict& expected) {
  if (expected.holds()) return Exit::done;
  // A wrong kernel that is found right is a flaw of the lesson, whether or not it was timed.
  const bool slipped_through = expected.result.is_right() && !expected.is_right_kernel();
  return is_graded(expected.result.status) || slipped_through ? Exit::not_passed : Exit::ungraded;
}

std::set<std::string> warnings_of(const std::vector<ExpectedVerdict>& expectations) {
  std::set<std::string> warnings;
  for (const ExpectedVerdict& expected : expectations) {
    const Result& result = expected.result;
    if (result.status == Status::unsupported) {
      warnings.insert(
          result.lesson +
          " is unsupported: this GPU cannot run it or show its effect, so it is not verified, and "
          "nobody can earn its points here.");
    }
    if (!result.simulated) warnings.insert(result.notes.begin(), result.notes.end());
  }
  return warnings;
}

std::string line_for(const ExpectedVerdict& expected, const Style& style) {
  const Result& result = expected.result;
  std::string mark = style.paint(Tone::good, "ok  ");
  if (exit_of(expected) == Exit::not_passed) mark = style.paint(Tone::bad, "FAIL");
  if (exit_of(expected) == Exit::ungraded) mark = style.paint(Tone::warning, "?   ");

  std::string line =
      fmt::format("  {} {:36} {}", mark, printable(expected.name), name_of(result.status));
  if (result.speedup && result.target && result.timing) {
    line +=
        fmt::format(", {} of {}, {}", format_speedup(*result.speedup),
                    format_speedup(*result.target), format_seconds(result.timing->learner.seconds));
  }
  if (result.simulated)
    line +=
        fmt::format(", {} passed", counted(static_cast<std::size_t>(result.cases.passed), "case"));
  if (exit_of(expected) != Exit::not_passed) return line + "\n";
  std::vector<std::string> allowed(expected.allowed.size());
  std::ranges::transform(expected.allowed, allowed.begin(),
                         [](Status each) { return name_of(each); });
  return fmt::format("{}\n       It should be {}{}. --seed {} repeats this data.\n{}", line,
                     fmt::join(allowed, " or "), expected.must_score_zero ? " and score 0" : "",
                     result.provenance.seed, indented(result.message, 7));
}

void print_lesson(const Lesson& lesson, const std::vector<ExpectedVerdict>& expectations,
                  const Style& style) {
  StatusLine::show("");
  fmt::print("{}\n", style.paint(Tone::strong, lesson.id));
  for (const ExpectedVerdict& expected : expectations) {
    if (expected.lesson == &lesson) fmt::print("{}", line_for(expected, style));
  }
  std::fflush(stdout);
}

void print_summary(const std::vector<ExpectedVerdict>& expectations) {
  std::set<std::string> obstacles;
  for (const ExpectedVerdict& expected : expectations) {
    if (exit_of(expected) == Exit::ungraded && expected.result.status != Status::unsupported)
      obstacles.insert(expected.result.message);
  }
  for (const std::string& text : obstacles) fmt::print("\n{}", indented(text, 0));
  for (const std::string& text : warnings_of(expectations)) fmt::print("\n{}", indented(text, 0));
  fmt::print("\n{} of {} kernels got the verdict that they should.\n",
             std::ranges::count_if(expectations, &ExpectedVerdict::holds), expectations.size());
}

void print_json(const std::vector<ExpectedVerdict>& expectations) {
  Json kernels = Json::array();
  for (const ExpectedVerdict& expected : expectations) {
    kernels.push_back({{"lesson", expected.lesson->id},
                       {"name", expected.name},
                       {"expected", expected.allowed},
                       {"ok", expected.holds()},
                       {"result", expected.result}});
  }
  fmt::print("{}\n", dump({{"schema", 1},
                           {"ok", std::ranges::all_of(expectations, &ExpectedVerdict::holds)},
                           {"warnings", warnings_of(expectations)},
                           {"kernels", kernels}},
                          2));
}

}  // namespace

Exit verify_command(const Context& context, const CheckRequest& request) {
  std::vector<ExpectedVerdict> expectations;
  const std::vector<const Lesson*> lessons = context.select(request.lessons);
  for (const Lesson* lesson : lessons) {
    require_known_faults(*lesson);
    std::ranges::move(expected_verdicts(*lesson), std::back_inserter(expectations));
  }

  std::map<const Lesson*, std::size_t> undecided;
  for (ExpectedVerdict& expected : expectations) {
    expected.options.seed = request.seed.value_or(expected.options.seed);
    expected.options.needs_exact_score = false;
    if (request.simulator.cpu) expected.options.simulate = Simulate::always;
    ++undecided[expected.lesson];
  }
  // A run takes minutes, so each lesson is shown as soon as it is decided.
  context.grade(addresses_of(expectations), [&](const GradingJob& job) {
    if (!needs_another_try(&job) && --undecided[job.lesson] == 0 && !context.json)
      print_lesson(*job.lesson, expectations, context.style);
  });

  Exit exit = Exit::done;
  for (const ExpectedVerdict& expected : expectations) exit = std::max(exit, exit_of(expected));
  if (context.json) {
    print_json(expectations);
  } else {
    for (const Lesson* lesson : lessons) {
      if (undecided[lesson] > 0) print_lesson(*lesson, expectations, context.style);
    }
    print_summary(expectations);
  }
  return exit;
}

}  // namespace clinic
