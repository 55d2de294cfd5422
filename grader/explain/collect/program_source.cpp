#include "collect/program_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <regex>

#include "profile/metrics.h"
#include "profile/simulated.h"
#include "protocol/messages.h"
#include "rules/rules.h"
#include "rules/suspects.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr double kModestCardsMultiprocessors = 24;

struct SimulatedKernel {
  std::size_t launches = 0;
  double work = 0;
  const Counts* longest = nullptr;
};

/// The file of this name that the PTX has lines of, by its whole path.
fs::path path_in(const std::string& ptx, const std::string& name) {
  const std::size_t end = ptx.rfind("/" + name + '"');
  if (name.empty() || end == std::string::npos) return {};
  const std::size_t start = ptx.rfind('"', end) + 1;
  return ptx.substr(start, end + 1 + name.size() - start);
}

ExplainedKernel explain_counts(const SimulatedKernel& kernel, const Listing& listing,
                               int architecture) {
  const Counts& counts = *kernel.longest;
  const fs::path file = path_in(listing.ptx, counts.file);
  Profile profile = simulated_profile(counts, listing.has_stack(), architecture);
  // A program's launches have their real size, unlike a lesson's on the simulator.
  profile.metrics[metric::kMultiprocessors] = kModestCardsMultiprocessors;
  Diagnosis diagnosis = diagnose(profile);
  add_uncounted_suspects({counts.file, listing.ptx, listing.resources}, profile,
                         diagnosis.findings);
  if (fs::is_regular_file(file)) {
    const std::vector<std::string> lines = lines_of(KernelFiles{read_file(file)}.decoded().text);
    for (const auto& [line, executed] : profile.code.by_line(&Instruction::executed)) {
      if (line.number > 0 && static_cast<std::size_t>(line.number) <= lines.size())
        profile.source[line] = trimmed(lines[static_cast<std::size_t>(line.number) - 1]);
    }
  }
  return {profile.kernel, kernel.launches, {}, {}, std::move(diagnosis), std::move(profile)};
}

ProgramExplanation simulate_source(const GradingHost& host, const fs::path& file,
                                   const std::vector<std::string>& arguments,
                                   const ProgramOptions& options) {
  const ScratchFolder scratch;
  const fs::path module = scratch.path() / "module.so";
  const fs::path ptx = scratch.path() / kKeptPtx;
  const fs::path log = scratch.path() / "launches";
  const std::string resources =
      compile_in_place(host, file, scratch.path(),
                       {"-cudart=shared", "-shared", "--no-device-link", "-Xcompiler=-fPIC",
                        "-Xlinker=--no-undefined", "-Xptxas=-v", "-o", module});

  std::vector<std::string> command{host.installation.simulator(), log, module, ptx, file.stem()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  options.on_step(
      "Running it on the simulator. A long launch is cut short there, so the program's own "
      "results may be wrong.");
  const UsersProgram::Run run = UsersProgram().run(
      command,
      {{"LD_LIBRARY_PATH",
        host.unconfined().simulator_command().environment.at("LD_LIBRARY_PATH")}},
      options.output);

  ProgramExplanation explanation{"", fmt::format("the simulator, for sm_{}", host.architecture()),
                                 {}, {},
                                 {}, !run.ended_well()};
  if (explanation.has_failed)
    explanation.notes.push_back(
        fmt::format("The program {}. This is what was seen until then.", run.describe()));
  std::deque<Counts> counted_launches;
  std::map<std::string, SimulatedKernel> kernels;
  for (const std::string& line : lines_of(fs::exists(log) ? read_file(log) : "")) {
    const Json entry = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (entry.contains("stopped")) {
      explanation.notes.push_back(
          fmt::format("The simulator stopped early: {}.", entry["stopped"].get<std::string>()));
    } else if (entry.is_object()) {
      const Counts& counts = entry.contains("again")
                                 ? counted_launches.at(entry["again"])
                                 : counted_launches.emplace_back(entry.at("counts"));
      SimulatedKernel& kernel = kernels[counts.kernel];
      ++kernel.launches;
      kernel.work += counts.work();
      if (kernel.longest == nullptr || counts.work() > kernel.longest->work())
        kernel.longest = &counts;
    }
  }

  std::vector<SimulatedKernel> ordered;
  ordered.reserve(kernels.size());
  for (const auto& [symbol, kernel] : kernels) ordered.push_back(kernel);
  std::ranges::stable_sort(ordered, std::greater(), &SimulatedKernel::work);
  const Listing listing{"", read_file(ptx), resources};
  for (const SimulatedKernel& kernel : ordered)
    explanation.kernels.push_back(explain_counts(kernel, listing, host.architecture()));
  explanation.notes.emplace_back(
      kernels.empty()
          ? "No kernel ran."
          : "These counts are simulated. They show waste, and not how much time it costs.");
  return explanation;
}

}  // namespace

bool has_main(const fs::path& file) {
  static const std::regex definition(R"((^|\b(int|void|auto)\s+)main\s*\()");
  static constexpr std::size_t kMostMatchedBytes = 400;
  return std::ranges::any_of(lines_of(replace_all(read_file(file), std::string(1, '\0'), "")),
                             [](const std::string& line) {
                               return std::regex_search(
                                   line.substr(0, std::min(line.find("//"), kMostMatchedBytes)),
                                   definition);
                             });
}

std::string compile_in_place(const GradingHost& host, const fs::path& file, const fs::path& folder,
                             const std::vector<std::string>& options,
                             const NeededArchitecture& needed) {
  Command command = Command::on_terminal({host.toolkit.nvcc, "-std=c++20", "-O3", "-lineinfo",
                                          "--expt-relaxed-constexpr", "--extended-lambda",
                                          needed.option_for(host.architecture()), "--keep",
                                          "--keep-dir", folder, "-x", "cu"});
  if (host.facts.host_program)
    command.arguments.push_back("-ccbin=" + host.facts.host_program->string());
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  command.attached = false;
  command.limits.output_bytes = std::size_t{4} << 20;

  // nvcc reads only UTF-8, and gives its file's name to a shell.
  const std::string saved = read_file(file);
  const std::string text = KernelFiles{saved}.decoded().text;
  const fs::path path = fs::absolute(file);
  const bool needs_copy =
      text != saved || path.string().find_first_of("\"'$`\\,\n") != std::string::npos;
  const fs::path compiled =
      needs_copy ? folder / "source" / (safe_file_name(file.stem().string()) + ".cu") : path;
  if (needs_copy) write_file(compiled, text);
  command.folder = path.parent_path();
  command.arguments.insert(command.arguments.end(), {"-I.", compiled});

  const Outcome outcome = run(command);
  if (!outcome.succeeded()) {
    throw InputError(
        fmt::format("{} does not compile. Further options for nvcc, such as -lcublas, go in "
                    "NVCC_APPEND_FLAGS.\n{}",
                    file.string(), trimmed(std::string_view(outcome.output).substr(0, 8192))));
  }
  fs::rename(folder / compiled.filename().replace_extension("ptx"), folder / kKeptPtx);
  return outcome.output;
}

ProgramExplanation explain_source(const GradingHost& host, const fs::path& file,
                                  std::vector<std::string> arguments,
                                  const ProgramOptions& options) {
  if (!host.card) return simulate_source(host, file, arguments, options);
  const ScratchFolder scratch;
  arguments.insert(arguments.begin(), scratch.path() / "program");
  compile_in_place(host, file, scratch.path(), {"-o", arguments.front()});
  return explain_program(host.installation, arguments, options);
}

}  // namespace clinic
