#include "rules/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/kernel_name.h"
#include "profile/metrics.h"
#include "rules/cures.h"

namespace clinic {
namespace {

/// Of DRAM's rated speed. A plain copy reaches about 90%.
constexpr double kDramLimit = 0.75;
constexpr double kCopyShare = 0.9;
constexpr double kUnitLimit = 0.8;
constexpr std::string_view kMemoryLatency = "memory_latency";
constexpr std::string_view kMathPipe = "math_pipe";

double requested_bytes(const Profile& profile) {
  return profile[metric::kRequestedLoadBytes] + profile[metric::kRequestedStoreBytes];
}

/// DRAM is as busy as it gets, and with bytes that the kernel asked for.
bool is_at_dram_limit(const Profile& profile) {
  return profile.share(metric::kDramBusy) >= kDramLimit &&
         profile[metric::kDramBytes] <= kMostDramBytesPerRequested * requested_bytes(profile);
}

bool can_check(const Rule& rule, const Profile& profile) {
  if (profile.is_simulated) return rule.suits_simulator;
  return std::ranges::none_of(rule.needs,
                              [&](const char* name) { return std::isnan(profile[name]); });
}

/// No cure gets the bytes that are needed through DRAM faster than a copy does.
std::optional<double> gain_of(double weight, const Profile& profile) {
  if (profile.is_simulated) return std::nullopt;
  const double needed = std::fmin(requested_bytes(profile) / profile[metric::kDramBytes], 1);
  return std::fmax(
      std::fmin(gain_from(weight), kCopyShare / (needed * profile.share(metric::kDramBusy))), 1);
}

Finding finding_from(const Rule& rule, const Evidence& evidence, const Profile& profile) {
  const std::string library = library_of(profile.kernel);
  return {.name = rule.name,
          .weight = std::min(evidence.weight, 1.0),
          .line = evidence.line.number,
          .text = evidence.text,
          .simulated = profile.is_simulated,
          .file = evidence.line.file,
          .cure = library.empty() ? cure_for(rule.name)
                                  : fmt::format("This kernel is from {}. {}", library,
                                                advice_for_callers(rule.name)),
          .gain = rule.name == kDebugBuild ? std::nullopt : gain_of(evidence.weight, profile)};
}

std::string why_harmless(const Profile& profile, const Diagnosis& diagnosis, double weight) {
  if (profile.is_simulated) return "it is a small part of the kernel's work";
  if (is_at_dram_limit(profile)) return "the caches absorb it, and DRAM is the limit in any case";
  if (!diagnosis.findings.empty()) return "a larger fault hides it; look again after curing that";
  if (!diagnosis.limit.empty()) return "the kernel is waiting for another unit";
  return fmt::format("it accounts for only about {} of the time", percent(std::fmax(weight, 0)));
}

/// A busy unit is a limit only if every way of wasting it has been ruled out.
void add_limit(const Profile& profile, Diagnosis& diagnosis) {
  const Load busiest = profile.busiest_unit();
  const bool is_whole = !std::isnan(profile[metric::kHasStalls] + profile[metric::kHasSectors] +
                                    profile[metric::kHasWavefronts]);
  if (!diagnosis.findings.empty()) return;
  if (is_at_dram_limit(profile)) {
    diagnosis.limit = fmt::format(
        "The kernel is at the card's limit. DRAM runs at {} of its rated speed, where a plain copy "
        "reaches about 90%, and moves little that was not asked for.",
        percent(profile.share(metric::kDramBusy)));
    if (!std::isnan(profile[metric::kIpc])) {
      diagnosis.limit +=
          fmt::format(" The warps have to wait for it, so an IPC of {:.2f} is nothing to fix.",
                      profile[metric::kIpc]);
    }
  } else if (busiest.busy >= kUnitLimit && is_whole && busiest.unit != "DRAM") {
    diagnosis.limit = fmt::format(
        "The kernel is at the card's limit. Its busiest unit ({}) works {} of the time, so it can "
        "go faster only by giving that unit less to do.",
        busiest.unit, percent(busiest.busy));
  } else if (busiest.busy >= kUnitLimit) {
    diagnosis.notes.push_back(
        fmt::format("Its busiest unit ({}) works {} of the time, but it is not known how much of "
                    "that is needed.",
                    busiest.unit, percent(busiest.busy)));
  }
}

}  // namespace

Diagnosis diagnose(const Profile& profile) {
  Diagnosis diagnosis;
  std::vector<Evidence> wastes;
  const bool is_at_limit = is_at_dram_limit(profile);
  for (const auto& rules : {launch_rules(), memory_rules(), arithmetic_rules(), waiting_rules()}) {
    for (const Rule& rule : rules) {
      if (!can_check(rule, profile)) {
        diagnosis.not_checked.emplace_back(rule.name);
        continue;
      }
      // Waiting for memory is how most faults show, so it counts only where nothing explains it.
      if (rule.name == kMemoryLatency && !diagnosis.findings.empty()) continue;
      Evidence evidence = rule.apply(profile);
      // A full pipe is how a slow routine on that line shows.
      if (rule.name == kMathPipe &&
          std::ranges::count(diagnosis.findings, evidence.line.number, &Finding::line) > 0 &&
          evidence.line.number > 0)
        continue;
      if (evidence.weight >= kLeastWeight && (!is_at_limit || rule.name == kDebugBuild)) {
        diagnosis.findings.push_back(finding_from(rule, evidence, profile));
      } else if (!evidence.waste.empty()) {
        wastes.push_back(std::move(evidence));
      }
    }
  }
  std::ranges::stable_sort(diagnosis.findings, std::greater(), &Finding::weight);
  add_limit(profile, diagnosis);
  for (const Evidence& each : wastes) {
    diagnosis.notes.push_back(fmt::format("{}. That costs little, because {}.", each.waste,
                                          why_harmless(profile, diagnosis, each.weight)));
  }
  return diagnosis;
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string line_name(int line) { return line > 0 ? fmt::format("Line {}", line) : "The kernel"; }

}  // namespace clinic
