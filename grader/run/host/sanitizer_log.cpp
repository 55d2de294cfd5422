#include "host/sanitizer_log.h"

#include <optional>
#include <string_view>

#include "support/text.h"

namespace clinic {
namespace {

constexpr std::size_t kLongestLogLine = 200;
constexpr int kMostReportLines = 6;

bool mentions(std::string_view line, std::string_view words) {
  return line.find(words) != std::string_view::npos;
}

SanitizerReport::Kind kind_of_report(std::string_view first_line) {
  using Kind = SanitizerReport::Kind;
  if (first_line.starts_with("Internal Sanitizer Error")) return Kind::tool_failure;
  if (mentions(first_line, "Race reported") || mentions(first_line, "hazard")) return Kind::race;
  if (!mentions(first_line, "Barrier error")) return Kind::other;
  return mentions(first_line, "Divergent thread") || mentions(first_line, "Invalid arguments")
             ? Kind::divergence
             : Kind::async_barrier;
}

/// A line that ends as "... in /folder/file.cu:12 [250 hazards]" does.
struct LocatedLine {
  std::string_view before;
  std::string_view file;
  std::string_view from_file;

  static std::optional<LocatedLine> of(std::string_view line) {
    const std::size_t colon = line.rfind(':');
    if (colon == std::string_view::npos || !is_digits(line.substr(colon + 1, 1))) return {};
    const std::size_t in = line.rfind(" in ", colon);
    if (in == std::string_view::npos) return {};
    // The folder in which the copy was compiled is gone.
    const std::size_t slash = line.rfind('/', colon);
    const std::size_t name = slash != std::string_view::npos && slash > in ? slash + 1 : in + 4;
    return LocatedLine{line.substr(0, in), line.substr(name, colon - name), line.substr(name)};
  }
};

/// A template's name can take thousands of characters.
std::string shortened(std::string_view text) {
  return std::string(text.substr(0, kLongestLogLine)) +
         (text.size() > kLongestLogLine ? "..." : "");
}

SanitizerReport report_of(const std::vector<std::string>& lines) {
  SanitizerReport report;
  report.kind = kind_of_report(lines.front());
  int shown = 0;
  for (const std::string& line : lines) {
    const auto located = LocatedLine::of(line);
    if (located) report.files.emplace_back(located->file);
    if (mentions(line, "cooperative_groups::") || mentions(line, "cuda::"))
      report.in_synchronisation_library = true;
    if (++shown > kMostReportLines) continue;
    report.text += shown > 1 ? "\n  " : "";
    report.text += located ? shortened(located->before) + " in " + shortened(located->from_file)
                           : shortened(line);
  }
  return report;
}

}  // namespace

SanitizerLog SanitizerLog::parse(const std::string& text) {
  constexpr std::string_view kMargin = "=========";
  std::vector<std::vector<std::string>> paragraphs(1);
  bool counted_none = false;
  for (const std::string& raw : lines_of(text)) {
    if (!raw.starts_with(kMargin)) continue;
    const std::string line(trimmed(std::string_view(raw).substr(kMargin.size())));
    if (line.starts_with("ERROR SUMMARY: ") || line.starts_with("RACECHECK SUMMARY: ")) {
      counted_none = mentions(line, "SUMMARY: 0 ");
    } else if (line.empty()) {
      paragraphs.emplace_back();
    } else if (line != "COMPUTE-SANITIZER") {
      paragraphs.back().push_back(line);
    }
  }

  SanitizerLog log;
  for (const std::vector<std::string>& lines : paragraphs) {
    if (!lines.empty()) log.reports.push_back(report_of(lines));
  }
  log.clean = counted_none && log.reports.empty();
  return log;
}

}  // namespace clinic
