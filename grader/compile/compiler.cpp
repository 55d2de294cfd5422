#include "compile/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "protocol/entry_point.h"
#include "support/file_lock.h"
#include "support/hash.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kLambdaFlag = "--extended-lambda";

std::optional<std::string> unreadable_because(const std::string& text) {
  if (text.size() > Source::kLongestBytes) {
    return "The file is larger than 1 MiB, the limit for a kernel file.";
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return "The file is saved as UTF-16, which nvcc cannot read. Save it as UTF-8.";
  }
  if (text.find('\0') != std::string::npos) {
    return "The file holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8 text.";
  }
  return std::nullopt;
}

/// A module that was damaged on disk would crash, and the learner would get the blame.
bool is_whole(const fs::path& entry) {
  try {
    return read_file(entry / "module.sha256") == sha256(read_file(entry / "module.so")) &&
           fs::exists(entry / "warnings.txt") && fs::exists(entry / "module.ptx");
  } catch (const std::system_error&) {
    return false;
  }
}

/// Errs towards yes: a word that merely holds one of these will do.
bool threads_cooperate_in(const std::string& ptx) {
  return std::ranges::any_of(
      std::array{".shared", "bar.", "barrier", ".sync", "shfl", "vote", "cluster"},
      [&](const char* word) { return ptx.find(word) != std::string::npos; });
}

std::string kept_ptx(const Source& source, const fs::path& folder) {
  return read_file(folder / fs::path(source.name).replace_extension("ptx"));
}

/// The files that a Makefile rule depends on.
std::vector<std::string> prerequisites(const std::string& rule) {
  std::istringstream words(replace_all(rule.substr(rule.find(':') + 1), "\\ ", "\x01"));
  std::vector<std::string> files;
  for (std::string word; words >> word;) {
    if (word != "\\") files.push_back(replace_all(word, "\x01", " "));
  }
  return files;
}

}  // namespace

bool Source::is_heavy() const {
  return text.find("<cub/") != std::string::npos || text.find("<thrust/") != std::string::npos;
}

bool Listing::has_stack() const {
  return std::ranges::any_of(lines_of(resources), [](const std::string& line) {
    return line.find(" bytes stack frame") != std::string::npos && !trimmed(line).starts_with("0 ");
  });
}

Compiler::Compiler(Toolkit toolkit, CompilerFacts facts, Sandbox sandbox, fs::path cache,
                   int architecture)
    : toolkit_(std::move(toolkit)),
      facts_(std::move(facts)),
      sandbox_(std::move(sandbox)),
      cache_(std::move(cache)),
      flags_{"-std=c++20", "-O3", "-lineinfo", "--expt-relaxed-constexpr",
             fmt::format("-arch=sm_{}", facts_.nearest_architecture(architecture)),
             // With a static runtime of its own, a module's launch errors would go unseen.
             "-shared", "-cudart=shared", "-Xcompiler=-fPIC", "-Xlinker=--no-undefined",
             fmt::format("-Xlinker=--require-defined={}", kSolveSymbol)} {}

fs::path Compiler::entry_for(const Source& source) const {
  std::vector<std::string> key = flags_;
  key.insert(key.end(),
             {source.name, source.text, source.lesson_header, facts_.version, facts_.host_compiler,
              environment("NVCC_PREPEND_FLAGS"), sandbox_.level(), source.debug ? "debug" : ""});
  return cache_ / "modules" / sha256_of_parts(key);
}

Compiled Compiler::compile(const Source& source) const {
  const fs::path entry = entry_for(source);
  if (!is_whole(entry)) return compile_afresh(source);
  return {entry / "module.so", read_file(entry / "warnings.txt"),
          threads_cooperate_in(read_file(entry / "module.ptx"))};
}

Outcome Compiler::run_nvcc(const Source& source, const fs::path& folder,
                           const std::vector<std::string>& options) const {
  write_file(folder / source.name, source.text);
  write_file(folder / "lesson.h", source.lesson_header);
  std::vector<std::string> arguments = flags_;
  if (source.debug) {
    std::erase_if(arguments,
                  [](const std::string& flag) { return flag == "-O3" || flag == "-lineinfo"; });
    arguments.insert(arguments.end(), {"-g", "-G"});
  }
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"-o", "module.so", source.name});

  // This flag adds two thirds to the time of a small file, which gets it only if nvcc asks.
  if (!source.is_heavy()) {
    Outcome outcome = run(toolkit_.nvcc_command(arguments, folder, sandbox_));
    if (outcome.succeeded() || outcome.output.find(kLambdaFlag) == std::string::npos)
      return outcome;
  }
  arguments.emplace_back(kLambdaFlag);
  return run(toolkit_.nvcc_command(arguments, folder, sandbox_));
}

Listing Compiler::list(const Source& source) const {
  const ScratchFolder scratch;
  const Outcome outcome = run_nvcc(source, scratch.path(), {"--keep", "-Xptxas=-v"});
  if (!outcome.succeeded())
    throw std::runtime_error(fmt::format("nvcc {}.\n{}", outcome.describe(), outcome.output));
  return {source.name, kept_ptx(source, scratch.path()), outcome.output};
}

Compiled Compiler::compile_afresh(const Source& source) const {
  if (auto reason = unreadable_because(source.text)) return {std::nullopt, std::move(*reason)};

  const ScratchFolder scratch;
  const fs::path& folder = scratch.path();
  const Outcome outcome = run_nvcc(source, folder, {"--keep", "-MD", "-MF", "module.d"});

  const std::string log = replace_all(outcome.output, folder.string() + "/", "");
  if (outcome.ending != Outcome::Ending::exited) {
    return {.module = std::nullopt,
            .diagnostics = fmt::format("nvcc {}.\n{}", outcome.describe(), log),
            .hit_a_limit = outcome.hit_a_limit()};
  }
  if (!outcome.succeeded()) {
    return {.module = std::nullopt,
            .diagnostics = log,
            .names_a_line = log.find(source.name + "(") != std::string::npos};
  }
  if (const auto file = foreign_include(folder)) {
    return {std::nullopt,
            fmt::format("{}: error: it includes {}. A kernel file may include only lesson.h and "
                        "the toolkit's and the system's headers.",
                        source.name, file->string())};
  }

  const fs::path entry = entry_for(source);
  const std::string image = read_file(folder / "module.so");
  const std::string ptx = kept_ptx(source, folder);
  // Two compiles of one source need not give the same bytes, so they take turns to store theirs.
  fs::create_directories(entry);
  const FileLock lock(entry / "lock", FileLock::Mode::exclusive);
  write_file(entry / "warnings.txt", log);
  write_file(entry / "module.ptx", ptx);
  write_file(entry / "module.so", image);
  write_file(entry / "module.sha256", sha256(image));
  return {entry / "module.so", log, threads_cooperate_in(ptx)};
}

/// Holds the rule on includes where there is no sandbox to hide the other files.
std::optional<fs::path> Compiler::foreign_include(const fs::path& folder) const {
  std::vector<std::string> allowed{folder.string() + "/"};
  for (const fs::path& each : facts_.include_folders) allowed.push_back(each.string() + "/");
  const auto is_allowed = [&](const fs::path& file) {
    return std::ranges::any_of(
        allowed, [&](const std::string& top) { return file.string().starts_with(top); });
  };
  for (const std::string& name : prerequisites(read_file(folder / "module.d"))) {
    // Only the folder is resolved, since distributions link single headers to other places.
    const fs::path named = folder / name;
    fs::path file = fs::weakly_canonical(named.parent_path()) / named.filename();
    if (!is_allowed(file) && fs::exists(file)) return file;
  }
  return std::nullopt;
}

}  // namespace clinic
