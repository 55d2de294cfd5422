#include "compile/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "protocol/entry_point.h"
#include "support/text.h"

namespace clinic {
namespace {

/// nvcc quotes a line after preprocessing. This puts `__global__` and its kin back, and moves the
/// caret on the next line to match.
void restore_keywords(std::string& quote, std::string& caret) {
  for (const char* keyword : {"global", "device", "host", "shared", "constant"}) {
    const std::string expanded = fmt::format("__attribute__(({}))", keyword);
    const std::string written = fmt::format("__{}__", keyword);
    for (std::size_t at = 0; (at = quote.find(expanded, at)) != std::string::npos;) {
      quote.replace(at, expanded.size(), written);
      if (caret.size() > at + expanded.size()) caret.erase(at, expanded.size() - written.size());
    }
  }
}

bool has_non_ascii_code(const std::string& line) {
  return std::ranges::any_of(line.substr(0, line.find("//")),
                             [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; });
}

/// If a message begins with this file, spells its place as an editor would.
void retell_place(std::string& line, const std::string& name, const std::string& text,
                  const std::string& shown_path, std::string& advice) {
  if (const std::string path = line.substr(0, line.find_first_of("(:"));
      path != name && fs::path(path).lexically_normal() == name) {
    line.replace(0, path.size(), name);
  }
  if (line.starts_with(name + ":")) {
    line.replace(0, name.size(), shown_path);
    return;
  }
  if (!line.starts_with(name + "(")) return;
  std::size_t number = 0;
  std::from_chars(&line[name.size() + 1], line.data() + line.size(), number);
  line.replace(0, line.find(')', name.size()) + 1, fmt::format("{}:{}", shown_path, number));
  if (!advice.empty() || line.find(": error") == std::string::npos) return;
  const std::vector<std::string> code = lines_of(text);
  if (number - 1 < code.size() && has_non_ascii_code(code[number - 1])) {
    advice = fmt::format(
        "Line {} holds a character that is not ASCII. Is it a full-width semicolon or bracket, or "
        "a curly quote?",
        number);
  }
}

/// One message for a slip that the compiler's own words would not explain, or "".
std::string common_slip(const std::string& diagnostics, const Source& source) {
  const auto says = [&](const std::string& words) {
    return diagnostics.find(words) != std::string::npos;
  };
  if (trimmed(source.text).starts_with("%%"))
    return "its first line, which starts with %%, is a notebook's command and not C++. Delete it.";
  if (says(R"(identifier "Args" is undefined)") &&
      source.text.find("lesson.h") == std::string::npos)
    return R"(Args is declared in lesson.h. Put #include "lesson.h" at the top.)";
  if (says(fmt::format("symbol `{}' not defined", kSolveSymbol))) {
    return "it does not define void solve(const Args& args, cudaStream_t stream), spelled just as "
           "lesson.h declares it. The grader calls that, and never a main().";
  }
  return {};
}

}  // namespace

std::string retell_diagnostics(const std::string& diagnostics, const Source& source,
                               const std::string& shown_path) {
  if (const std::string slip = common_slip(diagnostics, source); !slip.empty())
    return shown_path + ": error: " + slip;

  std::vector<std::string> lines = lines_of(diagnostics);
  std::string retold;
  std::string advice;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string& line = lines[i];
    if (trimmed(line).empty() || line.starts_with("Remark: The warnings can be")) continue;
    if (i + 1 < lines.size() && trimmed(lines[i + 1]) == "^") restore_keywords(line, lines[i + 1]);

    retell_place(line, source.name, source.text, shown_path, advice);
    for (const auto& [path, text] : source.headers)
      retell_place(line, path, text, fs::path(shown_path).parent_path() / path, advice);
    if (advice.empty() && line.ends_with("No such file or directory"))
      advice = "A header of your own must lie in or below the kernel file's folder.";
    retold += line + "\n";
  }
  return std::string(trimmed(retold + advice));
}

}  // namespace clinic
