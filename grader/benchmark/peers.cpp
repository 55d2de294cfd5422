#include "benchmark/peers.h"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "benchmark/bench.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kLibraries = "grader/benchmark/libraries";

std::string library_of(const fs::path& file) { return split(file.stem().string(), '_').front(); }

}  // namespace

std::vector<CompiledPeer> peers_of(const Lesson& lesson, const fs::path& folder) {
  const std::map<std::string, std::string> names{{"cub", "CUB"},
                                                 {"thrust", "Thrust"},
                                                 {"cublas", "cuBLAS"},
                                                 {"cusparse", "cuSPARSE"},
                                                 {"replay", "bare replay"}};
  std::vector<fs::path> files = sorted_entries(fs::path(kLibraries) / lesson.id);
  // Where a lesson allows CUB, that is one of its variants.
  if (lesson.refused_library_kernels.empty())
    files.push_back(lesson.solution_folder / "variants/cub.cu");
  std::vector<CompiledPeer> peers;
  for (const fs::path& file : files) {
    if (file.extension() != ".cu" || !fs::exists(file)) continue;
    peers.push_back({names.at(library_of(file)), file,
                     folder / fmt::format("{}-{}.so", lesson.id, peers.size())});
  }
  return peers;
}

void compile_peer(const GradingHost& host, const Lesson& lesson, const CompiledPeer& peer) {
  std::vector<std::string> options{"--extended-lambda", "-I", lesson.folder};
  if (peer.library == "cuBLAS") options.insert(options.end(), {"-lcublas", "-lcublasLt"});
  if (peer.library == "cuSPARSE") options.emplace_back("-lcusparse");
  compile_directly(host, peer.file, peer.module, options);
}

std::vector<PeerTime> pytorch_times(const Lesson& lesson, std::size_t size) {
  const fs::path script = fs::path(kLibraries) / lesson.id / "pytorch.py";
  if (!fs::exists(script)) return {};
  Command python = Command::on_terminal({"/usr/bin/env", "python3", script, std::to_string(size)});
  python.attached = false;
  python.environment["PYTHONPATH"] = kLibraries;
  python.limits.output_bytes = std::size_t{1} << 20;
  const Outcome outcome = run(python);

  std::vector<PeerTime> times;
  const std::regex form(R"((.+): ([\d.]+) us)");
  for (const std::string& line : lines_of(outcome.output)) {
    if (std::smatch parts; std::regex_match(line, parts, form))
      times.push_back({parts[1].str(), 1e-6 * std::stod(parts[2])});
  }
  if (!outcome.succeeded() || times.empty()) {
    throw std::runtime_error(fmt::format("{} needs PyTorch, and {}:\n{}", script.string(),
                                         outcome.describe(), outcome.output));
  }
  return times;
}

}  // namespace clinic
