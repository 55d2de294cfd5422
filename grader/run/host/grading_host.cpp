#include "host/grading_host.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <set>

#include "protocol/remote_device.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr int kOldestArchitecture = 75;
/// The newest that every supported nvcc knows.
constexpr int kSimulatedArchitecture = 90;

fs::path cache_folder() {
  for (const fs::path& folder : folders_in("XDG_CACHE_HOME")) return folder / "kernel-clinic";
  for (const fs::path& home : folders_in("HOME")) return home / ".cache/kernel-clinic";
  throw std::runtime_error("Set HOME or XDG_CACHE_HOME, so that compiled kernels have a place.");
}

std::optional<std::string> unfit_because(const Card& card, const CompilerFacts& facts) {
  if (card.architecture < kOldestArchitecture) {
    return fmt::format("{} is sm_{}, and the course needs Turing (sm_75) or newer.", card.name,
                       card.architecture);
  }
  if (card.runtime_major != facts.major) {
    return fmt::format(
        "the grader was built with CUDA {} but nvcc is {}. Rebuild it, or set "
        "CUDACXX to a matching nvcc.",
        card.runtime_major, facts.version);
  }
  if (card.one_process_only) {
    return fmt::format(
        "{} is in an exclusive compute mode, and grading needs several processes on "
        "it. Ask for a GPU in the default mode.",
        card.name);
  }
  return std::nullopt;
}

void find_card(GradingHost& host) {
  host.card.reset();
  const auto worker = std::make_shared<RemoteDevice>(host.worker_command());
  host.ending_worker = worker;
  try {
    host.card = worker->describe();
  } catch (const WorkerLost& lost) {
    host.why_no_card = fmt::format(
        "the worker did not start: {}. It needs the toolkit's CUDA runtime and CUPTI libraries. {}",
        lost.what(), trimmed(worker->process().output()));
  } catch (const DeviceError& error) {
    host.why_no_card = fmt::format(
        "{}. Grade on a machine with an NVIDIA GPU and a driver as new as the toolkit; on a "
        "cluster, ask for a GPU node.",
        error.what());
  }
  worker->process().kill();
}

void probe(GradingHost& host) {
  auto facts =
      std::async(std::launch::async, CompilerFacts::query, host.toolkit, host.sandbox, host.cache);
  find_card(host);
  host.facts = facts.get();
}

/// Keeps the sandbox only if nvcc and CUDA do in it whatever they do outside it.
bool try_sandbox(GradingHost& host, const std::vector<fs::path>& secrets) {
  std::vector<fs::path> folders = folders_in("PATH");
  folders.push_back(host.installation.helpers());
  const auto bubblewrap = find_program("bwrap", folders);
  if (environment("KERNEL_CLINIC_SANDBOX") == "off" || !bubblewrap) {
    host.why_no_sandbox = bubblewrap ? "KERNEL_CLINIC_SANDBOX is off" : "bwrap is not installed";
    return false;
  }

  GradingHost confined = host;
  confined.sandbox = Sandbox(*bubblewrap, secrets);
  try {
    probe(confined);
  } catch (const std::runtime_error& error) {
    host.why_no_sandbox = trimmed(error.what());
    return false;
  }
  if (!confined.card) find_card(host);
  if (host.card) {
    host.why_no_sandbox = "inside bubblewrap, " + confined.why_no_card;
    return false;
  }
  host = confined;
  return true;
}

void drop_unfit_card(GradingHost& host) {
  if (const auto reason = host.card ? unfit_because(*host.card, host.facts) : std::nullopt) {
    host.card.reset();
    host.why_no_card = *reason;
  }
}

/// Lets a program load modules, which need CUDA's libraries.
Command module_loader(const GradingHost& host, const fs::path& program, Access& access) {
  access.readable = host.toolkit.library_folders();
  for (const fs::path& folder : folders_in("LD_LIBRARY_PATH")) access.readable.push_back(folder);

  Command command;
  command.arguments = {program};
  const std::vector<std::string> libraries(access.readable.begin(), access.readable.end());
  command.environment["LD_LIBRARY_PATH"] = fmt::format("{}", fmt::join(libraries, ":"));
  command.environment["PATH"] = "/usr/bin:/bin";
  access.readable.insert(access.readable.end(),
                         {host.toolkit.root, program, host.installation.prefix / "lib"});
  return command;
}

}  // namespace

GradingHost GradingHost::inspect(const Installation& installation, const fs::path& course,
                                 std::vector<fs::path> secrets) {
  GradingHost host;
  host.installation = installation;
  host.toolkit = Toolkit::locate();
  host.cache = cache_folder();
  secrets.insert(secrets.end(),
                 {course, host.cache, installation.helpers(), installation.own_course()});
  std::ranges::copy(folders_in("HOME"), std::back_inserter(secrets));
  if (!try_sandbox(host, secrets)) probe(host);
  drop_unfit_card(host);
  return host;
}

std::vector<GradingHost> GradingHost::for_each_card() const {
  if (!card || card->visible_cards == 1) return {*this};
  // A scheduler's list is passed on entry by entry, and numbers are made up only if there is none.
  const std::string listed = environment("CUDA_VISIBLE_DEVICES");
  std::vector<GradingHost> hosts(card->visible_cards, *this);
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    hosts[i].device = listed.empty() ? std::to_string(i) : split(listed, ',').at(i);
    find_card(hosts[i]);
    drop_unfit_card(hosts[i]);
  }
  return hosts;
}

GradingHost GradingHost::compiling_for(std::optional<int> wanted) const {
  std::set<int> known(facts.architectures.begin(), facts.architectures.end());
  known.erase(known.begin(), known.lower_bound(kOldestArchitecture));
  if (wanted && !known.contains(*wanted)) {
    throw InputError(fmt::format("--arch {}: with nvcc {}, choose one of {}.", *wanted,
                                 facts.version, fmt::join(known, ", ")));
  }
  GradingHost host = *this;
  host.chosen_architecture = wanted;
  return host;
}

int GradingHost::architecture() const {
  return facts.nearest_architecture(
      chosen_architecture.value_or(card ? card->architecture : kSimulatedArchitecture));
}

Compiler GradingHost::compiler() const { return {toolkit, facts, sandbox, cache, architecture()}; }

GradingHost GradingHost::unconfined() const {
  GradingHost host = *this;
  host.sandbox = Sandbox();
  return host;
}

Command GradingHost::worker_command(bool all_queues, std::vector<std::string> wrapper,
                                    const std::optional<fs::path>& writable) const {
  Access access{.readable = {}, .writable = {}, .gpu = true};
  Command command = module_loader(*this, installation.worker(), access);
  command.environment.merge(
      inherit({"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "KERNEL_CLINIC_MULTIPROCESSORS"}));
  if (device) command.environment["CUDA_VISIBLE_DEVICES"] = *device;
  // The driver sets up a context's work queues one at a time for the whole machine. With one
  // instead of eight, workers start and end about three times as fast.
  if (!all_queues) command.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  if (writable) {
    command.environment["TMPDIR"] = *writable;
    access.writable.push_back(*writable);
  }

  if (!wrapper.empty()) access.readable.push_back(prefix_of(wrapper.front()));
  command.arguments.insert(command.arguments.begin(), wrapper.begin(), wrapper.end());
  return sandbox.confine(std::move(command), access);
}

Command GradingHost::simulator_command() const {
  Access access{.readable = {}, .writable = {}, .gpu = false};
  Command command = module_loader(*this, installation.simulator(), access);
  return sandbox.confine(std::move(command), access);
}

}  // namespace clinic
