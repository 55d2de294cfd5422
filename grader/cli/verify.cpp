#include "check/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cli/commands.h"
#include "score/result_json.h"
#include "support/text.h"

namespace clinic {
namespace {

Exit exit_of(const Claim& claim) {
  if (claim.holds()) return Exit::done;
  // A wrong kernel that is found right is a flaw of the lesson, whether or not it was timed.
  const bool slipped_through = claim.result.is_right() && !claim.likely_right;
  return is_graded(claim.result.status) || slipped_through ? Exit::not_passed : Exit::ungraded;
}

std::set<std::string> warnings_of(const std::vector<Claim>& claims) {
  std::set<std::string> warnings;
  for (const Claim& claim : claims) {
    const Result& result = claim.result;
    if (result.status == Status::unsupported) {
      warnings.insert(
          result.lesson +
          " is unsupported: this GPU cannot show its effect, so it is not verified, and "
          "nobody can earn its points here.");
    }
    if (!result.simulated) warnings.insert(result.notes.begin(), result.notes.end());
  }
  return warnings;
}

std::string line_for(const Claim& claim, const Style& style) {
  const Result& result = claim.result;
  std::string mark = style.paint(Tone::good, "ok  ");
  if (exit_of(claim) == Exit::not_passed) mark = style.paint(Tone::bad, "FAIL");
  if (exit_of(claim) == Exit::ungraded) mark = style.paint(Tone::warning, "?   ");

  std::string line =
      fmt::format("  {} {:36} {}", mark, printable(claim.name), name_of(result.status));
  if (result.speedup && result.target && result.timing) {
    line +=
        fmt::format(", {} of {}, {}", format_speedup(*result.speedup),
                    format_speedup(*result.target), format_seconds(result.timing->learner.seconds));
  }
  if (result.simulated)
    line +=
        fmt::format(", {} passed", counted(static_cast<std::size_t>(result.cases.passed), "case"));
  if (exit_of(claim) != Exit::not_passed) return line + "\n";
  std::vector<std::string> allowed(claim.allowed.size());
  std::ranges::transform(claim.allowed, allowed.begin(), [](Status each) { return name_of(each); });
  return fmt::format("{}\n       It should be {}{}.\n{}", line, fmt::join(allowed, " or "),
                     claim.must_score_zero ? " and score 0" : "", indented(result.message, 7));
}

void print_table(const std::vector<Claim>& claims, const Style& style) {
  const Lesson* lesson = nullptr;
  std::set<std::string> obstacles;
  for (const Claim& claim : claims) {
    if (claim.lesson != std::exchange(lesson, claim.lesson)) {
      fmt::print("{}\n", style.paint(Tone::strong, lesson->id));
    }
    fmt::print("{}", line_for(claim, style));
    if (exit_of(claim) == Exit::ungraded && claim.result.status != Status::unsupported)
      obstacles.insert(claim.result.message);
  }
  for (const std::string& text : obstacles) fmt::print("\n{}", indented(text, 0));
  for (const std::string& text : warnings_of(claims)) fmt::print("\n{}", indented(text, 0));
  fmt::print("\n{} of {} kernels got the verdict that they should.\n",
             std::ranges::count_if(claims, &Claim::holds), claims.size());
}

void print_json(const std::vector<Claim>& claims) {
  Json kernels = Json::array();
  for (const Claim& claim : claims) {
    kernels.push_back({{"lesson", claim.lesson->id},
                       {"name", claim.name},
                       {"expected", claim.allowed},
                       {"ok", claim.holds()},
                       {"result", claim.result}});
  }
  fmt::print("{}\n", dump({{"schema", 1},
                           {"ok", std::ranges::all_of(claims, &Claim::holds)},
                           {"warnings", warnings_of(claims)},
                           {"kernels", kernels}},
                          2));
}

}  // namespace

Exit verify_command(const Context& context, const CheckRequest& request) {
  std::vector<Claim> claims;
  for (const Lesson* lesson : context.select(request.lessons)) {
    std::ranges::move(claims_of(*lesson), std::back_inserter(claims));
  }

  for (Claim& claim : claims) {
    claim.options.seed = request.seed.value_or(claim.options.seed);
    if (request.simulator.cpu) claim.options.simulate = Simulate::always;
  }
  context.grade(addresses_of(claims));

  Exit exit = Exit::done;
  for (const Claim& claim : claims) exit = std::max(exit, exit_of(claim));
  if (context.json) {
    print_json(claims);
  } else {
    print_table(claims, context.style);
  }
  return exit;
}

}  // namespace clinic
