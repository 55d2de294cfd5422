#include "compile/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

#include "support/text.h"

namespace clinic {
namespace {

constexpr double kCompileSeconds = 120;
constexpr std::size_t kCompilerOutputBytes = 32768;

std::vector<std::string> captures(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

std::vector<fs::path> search_list(const std::string& verbose_output) {
  std::vector<fs::path> folders;
  bool inside = false;
  for (const std::string& line : lines_of(verbose_output)) {
    if (line.starts_with("End of search list")) break;
    if (inside) folders.push_back(fs::weakly_canonical(trimmed(line)));
    inside = inside || line.starts_with("#include <...> search starts here");
  }
  return folders;
}

}  // namespace

Toolkit Toolkit::locate() {
  std::vector<fs::path> folders = folders_in("PATH");
  for (const fs::path& home : folders_in("CUDA_HOME")) folders.push_back(home / "bin");
  folders.emplace_back("/usr/local/cuda/bin");

  const std::string chosen = environment("CUDACXX");
  const auto nvcc = find_program(chosen.empty() ? "nvcc" : chosen, folders);
  if (!nvcc) {
    throw std::runtime_error(fmt::format(
        "{} was not found. Install CUDA Toolkit 12 or 13 from "
        "https://developer.nvidia.com/cuda-downloads, or without root create the conda "
        "environment in environment.yml. If it is installed, set CUDACXX to nvcc's path.",
        chosen.empty() ? "nvcc" : chosen + ", which CUDACXX names,"));
  }

  folders.insert(folders.begin(), prefix_of(*nvcc) / "bin");
  const auto tool = [&](const char* name, const char* variable) -> std::optional<fs::path> {
    const std::string named = environment(variable);
    const auto found = find_program(named.empty() ? name : named, folders);
    return found ? std::optional(fs::canonical(*found)) : std::nullopt;
  };
  return {fs::canonical(*nvcc), prefix_of(*nvcc),
          tool("compute-sanitizer", "KERNEL_CLINIC_SANITIZER"), tool("ncu", "KERNEL_CLINIC_NCU")};
}

std::vector<fs::path> Toolkit::library_folders() const {
  std::vector<fs::path> folders{root / "lib64", root / "lib", root / "extras/CUPTI/lib64"};
  std::erase_if(folders, [](const fs::path& folder) { return !fs::is_directory(folder); });
  return folders;
}

Command Toolkit::nvcc_command(const std::vector<std::string>& arguments, const fs::path& folder,
                              const Sandbox& sandbox) const {
  Command command;
  command.arguments = arguments;
  command.arguments.insert(command.arguments.begin(), nvcc);
  command.environment = inherit({"PATH", "LD_LIBRARY_PATH", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS"});
  command.environment["TMPDIR"] = folder;
  command.folder = folder;
  command.limits.seconds = kCompileSeconds;
  command.limits.output_bytes = kCompilerOutputBytes;

  Access access{.readable = folders_in("LD_LIBRARY_PATH"), .writable = {folder}};
  access.readable.insert(access.readable.end(), {root, "/etc/nvcc.profile"});
  if (const auto gcc = find_program("gcc", folders_in("PATH"))) {
    access.readable.push_back(prefix_of(*gcc));
  }
  return sandbox.confine(std::move(command), access);
}

CompilerFacts CompilerFacts::query(const Toolkit& toolkit, const Sandbox& sandbox) {
  // A folder each: nvcc names its files by its process id, which is the same in every sandbox.
  const std::array<ScratchFolder, 3> scratch;
  Process about(toolkit.nvcc_command({"--version"}, scratch[0].path(), sandbox));
  Process targets(toolkit.nvcc_command({"--list-gpu-arch"}, scratch[1].path(), sandbox));
  Process host(toolkit.nvcc_command({"-E", "-Xcompiler", "-v", "-x", "c++", "/dev/null"},
                                    scratch[2].path(), sandbox));
  const auto output_of = [&](Process& process) {
    const Outcome& outcome = process.wait();
    if (outcome.succeeded()) return outcome.output;
    throw std::runtime_error(fmt::format("{} does not work here: it {}.\n{}", toolkit.nvcc.string(),
                                         outcome.describe(), outcome.output));
  };

  CompilerFacts facts;
  facts.version = captures(output_of(about), R"(, V([\d.]+))").at(0);
  facts.major = std::stoi(facts.version);
  facts.host_compiler = captures(output_of(host), R"(((gcc|clang) version [\d.]+))").at(0);
  facts.include_folders = search_list(output_of(host));
  for (const std::string& number : captures(output_of(targets), R"(compute_(\d+))")) {
    facts.architectures.push_back(std::stoi(number));
  }
  return facts;
}

int CompilerFacts::nearest_architecture(int card) const {
  int nearest = 0;
  for (const int architecture : architectures) {
    if (architecture <= card) nearest = std::max(nearest, architecture);
  }
  return nearest;
}

}  // namespace clinic
