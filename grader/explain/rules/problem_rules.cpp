#include "rules/problem_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/metrics.h"
#include "rules/cures.h"
#include "rules/rules.h"

namespace clinic {
namespace {

constexpr double kLeastExcess = 1.4;
constexpr double kLeastWeightInCall = 0.05;

std::optional<Finding> excess_traffic(const Profile& profile, double least_bytes) {
  LaunchTraffic all;
  double handed_on = 0;  // Stored by one kernel before another runs.
  for (const LaunchTraffic& each : profile.launches) {
    all.seconds += each.seconds;
    all.dram_bytes += std::fmin(
        each.dram_bytes, kMostDramBytesPerRequested * (each.loaded_bytes + each.stored_bytes));
    if (each.kernel != profile.launches.back().kernel) handed_on += each.stored_bytes;
  }
  const double excess = all.dram_bytes - least_bytes;
  const double rated_speed = profile[metric::kDramBytes] / profile.share(metric::kDramBusy) /
                             (profile[metric::kNanoseconds] / 1e9);
  const double weight = excess / rated_speed / all.seconds;
  const bool matters = all.dram_bytes >= kLeastExcess * least_bytes && weight >= kLeastWeight;
  if (!matters) return std::nullopt;

  // Each byte that is handed on is written once and read at least once.
  const bool has_arrays = 2 * handed_on > excess / 3;
  const std::string name = has_arrays ? "intermediate_arrays" : "repeated_passes";
  const double share = std::fmin(excess / all.dram_bytes, 2 * weight);
  return Finding{.name = name,
                 .weight = share,
                 .text = fmt::format(
                     "At least {:.0f} MB go through DRAM, where the problem needs {:.0f} MB. {}",
                     all.dram_bytes / 1e6, least_bytes / 1e6,
                     has_arrays ? fmt::format("Kernels store {:.0f} MB for later kernels to read.",
                                              handed_on / 1e6)
                                : "The same data is read again after it has left the caches."),
                 .cure = cure_for(name),
                 .gain = gain_from(share)};
}

Diagnosis diagnose_kernels(std::span<const Profile> kernels) {
  if (kernels.size() == 1) return diagnose(kernels.front());
  Diagnosis all;
  for (const Profile& kernel : kernels) {
    Diagnosis own = diagnose(kernel);
    const std::string place =
        fmt::format("This is in {}, which has {} of the kernels' {}.", kernel.kernel,
                    percent(kernel.share_of_time), kernel.is_simulated ? "work" : "time");
    for (Finding& finding : own.findings) {
      scale_to_whole(finding, kernel.share_of_time);
      finding.text += " " + place;
      if (finding.weight >= kLeastWeightInCall) all.findings.push_back(std::move(finding));
    }
    if (&kernel == kernels.data() && !own.limit.empty()) all.limit = own.limit + " " + place;
    std::ranges::move(own.notes, std::back_inserter(all.notes));
  }
  std::ranges::stable_sort(all.findings, std::greater(), &Finding::weight);
  if (!all.findings.empty()) all.limit.clear();
  return all;
}

}  // namespace

void scale_to_whole(Finding& finding, double share) {
  finding.weight *= share;
  if (finding.gain) finding.gain = 1 / (1 - share + (share / *finding.gain));
}

Diagnosis diagnose_problem(std::span<const Profile> kernels, double least_bytes) {
  Diagnosis diagnosis = diagnose_kernels(kernels);
  const std::optional<Finding> excess =
      least_bytes > 0 ? excess_traffic(kernels.front(), least_bytes) : std::nullopt;
  if (!excess) return diagnosis;
  diagnosis.limit.clear();
  const auto place = std::ranges::find_if(diagnosis.findings, [&](const Finding& each) {
    return each.name != kDebugBuild && each.weight < excess->weight;
  });
  diagnosis.findings.insert(place, *excess);
  return diagnosis;
}

}  // namespace clinic
