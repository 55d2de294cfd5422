#include "views/verdict_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace clinic {
namespace {

constexpr int kBarCells = 20;
constexpr std::size_t kPrintedLinesShown = 20;

std::string row(std::string_view label, std::string_view text, const Style& style) {
  return fmt::format("  {}{}\n", style.paint(Tone::faint, fmt::format("{:10}", label)), text);
}

std::string bar(double share) {
  std::string cells;
  for (int i = 1; i <= kBarCells; ++i) cells += i <= share * kBarCells ? "█" : "░";
  return cells;
}

std::string case_row(const Result& result, const Style& style) {
  const auto [passed, failed, total] = result.cases;
  if (passed + failed == 0) return {};
  std::string text = fmt::format("{} of {} cases", passed, total);
  if (passed + failed < total) text += fmt::format(", {} not run", total - passed - failed);
  if (result.found_right == FoundRight::by_simulator) {
    text += "; no race or bad access";
  } else if (result.sanitizers == SanitizerState::clean) {
    std::vector<std::string> tools(result.sanitizer_tools.size());
    std::ranges::transform(result.sanitizer_tools, tools.begin(),
                           [](SanitizerTool tool) { return name_of(tool); });
    text += fmt::format("; {} clean", fmt::join(tools, ", "));
  }
  if (result.sanitizers == SanitizerState::unavailable) text += "; races unchecked";
  return row("correct", text, style);
}

std::string ladder_row(const Rung& rung, const Style& style) {
  std::string text = rung.number == 0
                         ? fmt::format("below the first of {}", counted(rung.total, "rung"))
                         : fmt::format("as fast as rung {} of {}: {}", rung.number, rung.total,
                                       printable(rung.step));
  if (!rung.next_step.empty()) text += ". Next: " + printable(rung.next_step);
  return row("ladder", text, style);
}

/// How near the kernel is to the limits that matter to its problem.
std::string limit_rows(const Timing& timing, const Style& style) {
  const double seconds = timing.learner.seconds;
  if (timing.end_to_end) {
    std::string rows;
    if (!timing.approximate) {
      rows = row("kernels",
                 fmt::format("run for {:.0f}% of the time, which is from end to end",
                             100 * timing.learner.kernel_seconds() / seconds),
                 style);
    }
    if (timing.link_seconds == 0) return rows;
    return rows + row("link",
                      fmt::format("can move the data in {}, {:.0f}% of your time",
                                  format_seconds(timing.link_seconds),
                                  100 * timing.link_seconds / seconds),
                      style);
  }
  const double bandwidth = timing.bytes / seconds;
  std::string rows =
      row("memory",
          fmt::format("{:.0f} GB/s, {:.0f}% of what this card can copy{}", bandwidth / 1e9,
                      100 * bandwidth / timing.memory_bytes_per_second(),
                      timing.in_cache ? " within L2" : ""),
          style);
  // Below a few operations a byte, arithmetic is no card's limit and the figure only distracts.
  if (timing.operations <= 4 * timing.bytes) return rows;
  const double rate = timing.operations / seconds;
  return rows + row("compute",
                    fmt::format("{:.1f} TFLOP/s, {:.0f}% of this card's rating{}", rate / 1e12,
                                100 * rate / timing.peak_operations_per_second,
                                is_tensor_unit(timing.unit) ? " without tensor cores" : ""),
                    style);
}

std::string timing_rows(const Result& result, const Style& style) {
  if (!result.timing || !result.speedup) return {};
  const Timing& timing = *result.timing;
  std::string times =
      fmt::format("{} ± {:.1f}%{}   baseline {}", format_seconds(timing.learner.seconds),
                  100 * timing.learner.precision, timing.approximate ? " (approximate)" : "",
                  format_seconds(timing.baseline.seconds));
  if (const auto found = timing.peers.find(Timing::kReference); found != timing.peers.end()) {
    times += "   reference " + format_seconds(found->second.seconds);
  }

  std::string speedup = format_speedup(*result.speedup);
  if (result.target) {
    speedup +=
        fmt::format("{} {} needed{}   {}", result.status == Status::passed ? "," : " of the",
                    format_speedup(*result.target), result.calibrated ? "" : " (uncalibrated)",
                    bar(result.score.value_or(0) / result.points));
  }

  return row("time", times, style) + row("speedup", speedup, style) +
         (result.rung ? ladder_row(*result.rung, style) : "") + limit_rows(timing, style);
}

/// Behind a margin, so that nothing a kernel prints can pass for the grader's own words.
std::string printed_block(const std::string& output, const Style& style) {
  const std::vector<std::string> lines = lines_of(printable(output));
  if (lines.empty()) return {};
  std::string block = "\n  Your code printed:\n";
  for (std::size_t i = 0; i < std::min(lines.size(), kPrintedLinesShown); ++i) {
    block += fmt::format("  {} {}\n", style.paint(Tone::faint, "|"), lines[i]);
  }
  if (lines.size() > kPrintedLinesShown) block += "  ... and more, which --json holds in part.\n";
  return block;
}

std::string place_of_grading(const Result& result) {
  const Provenance& provenance = result.provenance;
  if (!provenance.gpu.empty()) return provenance.gpu;
  if (provenance.architecture == 0) return result.simulated ? "simulated on the CPU" : "";
  return fmt::format("{} sm_{}", result.simulated ? "simulated on the CPU as" : "compiled for",
                     provenance.architecture);
}

std::string headline(const Result& result, const Style& style) {
  const auto with_score = [&](Tone tone, std::string_view words) {
    return fmt::format("{}: {} of {:g} points.", style.paint(tone, words),
                       format_score(result.score.value_or(0)), result.points);
  };
  const auto ungraded = [&](std::string_view words) {
    return style.paint(Tone::warning, words) + ": no score.";
  };
  switch (result.status) {
    case Status::passed:
      return with_score(Tone::good, result.sanitizers == SanitizerState::clean
                                        ? "Passed"
                                        : "Passed, races unchecked") +
             (result.star ? " ★ Within 5% of the reference." : "");
    case Status::too_slow:
      return with_score(Tone::warning, "Not yet");
    case Status::wrong_answer:
      return with_score(Tone::bad, "Wrong answer");
    case Status::rule_broken:
      return with_score(Tone::bad, "Rule broken");
    case Status::compile_error:
      return with_score(Tone::bad, "Does not compile");
    case Status::runtime_error:
      return with_score(Tone::bad, "Runtime error");
    case Status::timeout:
      return with_score(Tone::bad, "Timed out");
    case Status::missing:
      return with_score(Tone::bad, "Missing");
    case Status::inconclusive:
      return ungraded("Inconclusive");
    case Status::not_timed:
      return ungraded("Not timed");
    case Status::unsupported:
      return ungraded("Unsupported on this GPU");
    case Status::grader_error:
      break;
  }
  return ungraded("Could not be graded, through no fault of your kernel");
}

}  // namespace

std::string format_score(double score) {
  return fmt::format("{:g}", std::floor((score * 10) + 1e-9) / 10);
}

std::string mark_of(const Standing& standing, const Style& style) {
  if (standing.passed()) return style.paint(Tone::good, standing.star ? "★" : "●");
  if (standing.done_on_simulator) return "◐";
  return standing.is_unsupported() ? "-" : "○";
}

std::string status_text(const Standing& standing) {
  return standing.done_on_simulator ? "done on the simulator"
                                    : replace_all(standing.status, "_", " ");
}

std::string totals_text(const Totals& totals) {
  std::string text =
      fmt::format("{} of {} passed, {} of {:g} points", totals.passed,
                  counted(totals.lessons, "lesson"), format_score(totals.score), totals.points);
  if (totals.done_on_simulator > 0)
    text += fmt::format("; {} done on the simulator", totals.done_on_simulator);
  if (totals.unsupported > 0)
    text += fmt::format("; {} unsupported on this GPU", totals.unsupported);
  return text;
}

std::string verdict_text(const Result& result, const Style& style) {
  const std::string gpu = place_of_grading(result);
  std::string text =
      style.paint(Tone::strong, fmt::format("{:{}}", result.lesson, gpu.empty() ? 1 : 48)) + gpu +
      "\n" + case_row(result, style) + timing_rows(result, style);
  if (!result.target)
    text += "\n" + (result.simulated ? paragraph(result.message, 2) : indented(result.message, 2));
  for (const std::string& note : result.notes) text += "\n" + paragraph(note, 2);
  if (!result.warnings.empty()) text += "\n" + indented(result.warnings, 2);
  text += printed_block(result.output, style) + "\n" + headline(result, style);
  if (result.status == Status::wrong_answer || result.status == Status::runtime_error) {
    text += fmt::format(" --seed {} repeats this data.", result.provenance.seed);
  }
  return text + "\n";
}

}  // namespace clinic
