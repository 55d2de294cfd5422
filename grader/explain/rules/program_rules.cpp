#include "rules/program_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "rules/cures.h"
#include "rules/rules.h"
#include "support/text.h"

namespace clinic {
namespace {

using Part = WallTime::Part;

/// Of the time apart from starting and ending.
constexpr double kLeastProgramShare = 0.15;
constexpr double kLeastHostShare = 0.4;
constexpr std::size_t kFewestRepeats = 10;
constexpr double kSmallCopyBytes = 64e3;

/// What a cure could save at most, and how that is known.
struct Saving {
  const char* name;
  double seconds = 0;
  std::string text{};
};

struct Transfers {
  std::size_t count = 0;
  double bytes = 0;
  Spans spans;
};

Transfers transfers_in(const Timeline& timeline, bool only_pageable) {
  Transfers found;
  std::vector<Span> spans;
  for (const TimelineEvent& event : timeline.events) {
    if (event.kind != TimelineEvent::Kind::transfer || (only_pageable && event.flag == 0)) continue;
    ++found.count;
    found.bytes += static_cast<double>(event.amount);
    spans.push_back({event.start, event.end});
  }
  found.spans = Spans(std::move(spans));
  return found;
}

std::string size_of(const Transfers& transfers) {
  return transfers.bytes < 999e6 ? fmt::format("{:.3g} MB", transfers.bytes / 1e6)
                                 : fmt::format("{:.1f} GB", transfers.bytes / 1e9);
}

Saving host_bound(const WallTime& wall) {
  const Spans& host = wall.of(Part::host);
  const auto seconds_in = [&](Span span) {
    return format_seconds(host.within(Spans(span)).seconds());
  };
  return {"host_bound", host.seconds(),
          fmt::format(
              "The GPU waits for the CPU for {}: {} before its first work, {} in between and {} "
              "after its last. All kernels together take {}.",
              format_seconds(host.seconds()), seconds_in({wall.run.start, wall.working.start}),
              seconds_in(wall.working), seconds_in({wall.working.end, wall.run.end}),
              format_seconds(wall.of(Part::kernels).seconds()))};
}

/// The time in which nothing but transfers went on.
double exposed_transfers(const Timeline& timeline, const WallTime& wall) {
  return wall.of(Part::copies)
      .without(timeline.spans_of(TimelineEvent::Kind::device_copy))
      .seconds();
}

Saving transfer_bound(const Timeline& timeline, const WallTime& wall) {
  const Transfers all = transfers_in(timeline, false);
  if (all.count == 0) return {"transfer_bound"};
  const double seconds = exposed_transfers(timeline, wall);
  const double each = all.bytes / static_cast<double>(all.count);
  return {"transfer_bound", seconds,
          fmt::format(
              "Copying between host and device takes {} while no kernel runs: {} in {}.{}",
              format_seconds(seconds), size_of(all), counted(all.count, "transfer"),
              each < kSmallCopyBytes
                  ? fmt::format(" They average {:.0f} bytes, so their number is what costs.", each)
                  : "")};
}

Saving pageable_copies(const Timeline& timeline, const WallTime& wall) {
  const Transfers pageable = transfers_in(timeline, true);
  if (pageable.bytes <= kSmallCopyBytes * static_cast<double>(pageable.count))
    return {"pageable_copies"};
  const double part = pageable.spans.seconds() / transfers_in(timeline, false).spans.seconds();
  return {"pageable_copies", part * exposed_transfers(timeline, wall) / 2,
          fmt::format("{} are copied to or from pageable memory, at {:.3g} GB/s. The driver stages "
                      "them through a buffer of its own, which usually halves the speed or worse.",
                      size_of(pageable), pageable.bytes / pageable.spans.seconds() / 1e9)};
}

Saving no_overlap(const Timeline& timeline, const WallTime& wall) {
  const Transfers all = transfers_in(timeline, false);
  const Spans& kernels = wall.of(Part::kernels);
  const double shorter = std::min(all.spans.seconds(), kernels.seconds());
  const double together = all.spans.within(kernels).seconds();
  if (together > shorter / 2 || all.bytes <= kSmallCopyBytes * static_cast<double>(all.count))
    return {"no_overlap"};
  return {"no_overlap", shorter - together,
          fmt::format("Transfers take {} and kernels {}, and they {}.",
                      format_seconds(all.spans.seconds()), format_seconds(kernels.seconds()),
                      together > 0 ? "run at the same time for only " + format_seconds(together)
                                   : "never run at the same time")};
}

Saving launch_overhead(const Timeline& timeline, const WallTime& wall) {
  const auto launches = static_cast<std::size_t>(
      std::ranges::count(timeline.events, TimelineEvent::Kind::kernel, &TimelineEvent::kind));
  if (launches < kFewestRepeats) return {"launch_overhead"};
  const double gaps = wall.of(Part::gaps).seconds();
  const auto each = [&](double seconds) {
    return format_seconds(seconds / static_cast<double>(launches));
  };
  return {"launch_overhead", gaps,
          fmt::format(
              "The GPU is idle for {} in short gaps between {} launches. A kernel takes {} on "
              "average, and a gap {}.",
              format_seconds(gaps), launches, each(wall.of(Part::kernels).seconds()), each(gaps))};
}

Saving allocation_in_loop(const WallTime& wall) {
  const Spans waits = wall.of(Part::allocation).within(Spans(wall.working));
  if (waits.all().size() < kFewestRepeats) return {"allocation_in_loop"};
  return {"allocation_in_loop", waits.seconds(),
          fmt::format("Between pieces of its work, the GPU waits {} times for memory to be "
                      "allocated or freed, for {} in all.",
                      waits.all().size(), format_seconds(waits.seconds()))};
}

}  // namespace

std::vector<Finding> diagnose_program(const Timeline& timeline, const WallTime& wall,
                                      double least_seconds) {
  const double all = Spans(wall.run).seconds();
  const double own = all - wall.of(Part::starting).seconds();
  std::vector<Finding> findings;
  for (const Saving& saving :
       {host_bound(wall), transfer_bound(timeline, wall), pageable_copies(timeline, wall),
        no_overlap(timeline, wall), launch_overhead(timeline, wall), allocation_in_loop(wall)}) {
    const bool is_host = std::string_view(saving.name) == "host_bound";
    if (saving.seconds <= least_seconds ||
        saving.seconds < own * (is_host ? kLeastHostShare : kLeastProgramShare))
      continue;
    findings.push_back({.name = saving.name,
                        .weight = saving.seconds / all,
                        .text = saving.text,
                        .cure = cure_for(saving.name),
                        .gain = gain_from(saving.seconds / all)});
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
  return findings;
}

}  // namespace clinic
