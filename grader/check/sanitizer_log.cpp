#include "check/sanitizer_log.h"

#include <regex>

#include "support/text.h"

namespace clinic {

SanitizerLog SanitizerLog::parse(const std::string& text) {
  constexpr std::string_view kMargin = "=========";
  constexpr std::size_t kLongestLine = 400;
  constexpr int kMostLines = 6;
  // Line information names the folder in which the copy was compiled, which is gone.
  const std::regex scratch_folder(R"( in /.*/(?=[^/]+:\d+))");

  SanitizerLog log;
  int lines = 0;
  bool first_report_over = false;
  for (const std::string& raw : lines_of(text)) {
    if (!raw.starts_with(kMargin)) continue;
    const std::string line(trimmed(raw.substr(kMargin.size(), kLongestLine)));
    if (line.starts_with("ERROR SUMMARY: ") || line.starts_with("RACECHECK SUMMARY: ")) {
      log.clean = lines == 0 && line.find("SUMMARY: 0 ") != std::string::npos;
    } else if (line.empty()) {
      first_report_over = lines > 0;
    } else if (line != "COMPUTE-SANITIZER" && !first_report_over && ++lines <= kMostLines) {
      log.finding += (lines > 1 ? "\n  " : "") + std::regex_replace(line, scratch_folder, " in ");
    }
  }
  return log;
}

}  // namespace clinic
