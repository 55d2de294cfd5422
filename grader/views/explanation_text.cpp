#include "views/explanation_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.h"
#include "views/access_picture.h"

namespace clinic {
namespace {

constexpr std::size_t kLongestQuote = 160;
constexpr double kNotableStall = 5;
constexpr double kNotableLine = 0.05;
/// Shown even at 0, since to rule one out is an answer too.
constexpr std::array kAlwaysShown{"long_scoreboard", "short_scoreboard", "lg_throttle",
                                  "mio_throttle",    "tex_throttle",     "math_pipe_throttle"};

std::string text_on_line_of(const Finding& finding, const KernelFiles& files) {
  const auto header = std::ranges::find_if(files.headers, [&](const auto& each) {
    return fs::path(each.first).filename() == finding.file;
  });
  if (header == files.headers.end() && !finding.file.ends_with(".cu")) return {};
  const std::vector<std::string> lines =
      lines_of(header == files.headers.end() ? files.text : header->second);
  const auto line = static_cast<std::size_t>(finding.line);
  return line > 0 && line <= lines.size() ? lines[line - 1] : "";
}

/// The lines that execute the most, and those that use memory.
std::string line_table(std::vector<LineCounts> lines, const Style& style) {
  double total = 0;
  for (const LineCounts& each : lines) total += each.instructions;
  std::erase_if(lines, [&](const LineCounts& each) {
    return each.instructions < kNotableLine * total &&
           each.sectors_a_request + each.bank_conflicts + each.local_bytes == 0;
  });
  if (lines.empty()) return {};
  const auto if_any = [](double value) {
    return format_figure(value > 0 ? std::optional(value) : std::nullopt);
  };
  std::string text =
      style.paint(Tone::strong,
                  "Simulated  instructions  lanes  sectors a request  conflicts  local MB") +
      "\n";
  for (const LineCounts& each : lines) {
    text += fmt::format("  line {:<4}{:>11.0f}%{:>7}{:>19}{:>11}{:>10}\n", each.line,
                        100 * each.instructions / total, format_figure(each.active_lanes),
                        if_any(each.sectors_a_request), if_any(each.bank_conflicts),
                        if_any(each.local_bytes / 1e6));
  }
  return text + "\n";
}

}  // namespace

std::string title_of(const Finding& finding, bool is_first) {
  const char* rank = is_first ? "Main bottleneck" : "Also";
  if (finding.simulated || finding.weight == 0) rank = finding.simulated ? "Simulated" : "Suspect";
  return fmt::format("{}: {}", rank, replace_all(finding.name, "_", " "));
}

std::string cure_text(const Finding& finding) {
  if (!finding.gain) return finding.cure;
  return fmt::format("{} That might gain up to {:.{}f}x.", finding.cure, *finding.gain,
                     *finding.gain < 9.95 ? 1 : 0);
}

std::string finding_text(const Finding& finding, bool is_first, std::string_view source,
                         const Style& style) {
  std::string block =
      style.paint(is_first ? Tone::warning : Tone::strong, title_of(finding, is_first));
  if (!finding.lesson.empty()) block += style.paint(Tone::faint, "   taught in " + finding.lesson);
  block += "\n" + paragraph(finding.text, 2);
  if (finding.line > 0) {
    const std::string file = printable(shown_path(finding.file));
    block += fmt::format("  {} {}\n",
                         style.paint(Tone::faint, fmt::format("{}:{}{}", file, finding.line,
                                                              source.empty() ? "" : " |")),
                         printable(trimmed(source).substr(0, kLongestQuote)));
  }
  return block + paragraph(cure_text(finding), 2) + "\n";
}

std::string figure_table_text(const char* title, const char* left, const char* right,
                              const std::vector<Figure>& figures, const Style& style) {
  if (figures.empty()) return {};
  std::string text =
      style.paint(Tone::strong, fmt::format("{:27}{:>10}{:>10}", title, left, right)) + "\n";
  for (const Figure& figure : figures) {
    const auto [before, after] = format_values(figure);
    text += fmt::format("  {:25}{:>10}{:>10}  {}\n", printable(figure.name), before, after,
                        style.paint(Tone::faint, figure.unit));
  }
  return text + "\n";
}

std::string nothing_found(const Explanation& explanation) {
  if (explanation.evidence == "simulation") {
    return "The simulator counts no waste that matters. It cannot see latency, caches or busy "
           "pipes, which need a GPU's counters.";
  }
  return explanation.evidence == "counters"
             ? "No single fault stands out, and no unit is at its limit. The stalls say where the "
               "rest of the time goes."
             : "Nothing suspect shows without counters. They are needed to see strided accesses, "
               "bank conflicts, divergence and latency.";
}

std::string format_figure(const std::optional<double>& value) {
  if (!value) return "-";
  if (*value < 0.005) return "0";
  if (*value >= 99.95) return fmt::format("{:.0f}", *value);
  return fmt::format("{:.{}f}", *value, *value >= 4.005 ? 1 : 2);
}

std::pair<std::string, std::string> format_values(const Figure& figure) {
  const auto format = [&](const std::optional<double>& value) {
    return value && figure.unit.empty() ? fmt::format("{:.0f}", *value) : format_figure(value);
  };
  return {format(figure.baseline), format(figure.learner)};
}

std::string explanation_text(const Explanation& explanation, const KernelFiles& files,
                             const Style& style) {
  std::string text;
  for (const Finding& finding : explanation.findings)
    text += finding_text(finding, text.empty(), text_on_line_of(finding, files), style);
  if (explanation.findings.empty()) {
    text +=
        paragraph(explanation.limit.empty() ? nothing_found(explanation) : explanation.limit, 0) +
        "\n";
  }

  text += access_text(explanation.accesses, style) + line_table(explanation.lines, style);

  std::vector<Figure> stalls = explanation.stalls;
  std::erase_if(stalls, [](const Figure& stall) {
    return std::ranges::count(kAlwaysShown, stall.name) == 0 && stall.baseline < kNotableStall &&
           stall.learner < kNotableStall;
  });
  text += figure_table_text("Figures", "baseline", "yours", explanation.figures, style) +
          figure_table_text("Where warps spend time", "baseline", "yours", stalls, style);
  for (const std::string& note : explanation.notes) text += paragraph(note, 0) + "\n";
  text.pop_back();
  return text;
}

}  // namespace clinic
