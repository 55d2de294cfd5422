#include "check/batch.h"

#include <algorithm>
#include <mutex>

#include "support/parallel.h"

namespace clinic {
namespace {

/// Each grading in flight keeps up to five CUDA contexts and two problems on the card.
constexpr std::size_t kBytesAGrading = std::size_t{4} << 30;

}  // namespace

void grade_batch(const Station& station, std::vector<Entry*> entries,
                 const std::function<void(std::size_t)>& on_graded) {
  parallel_for(entries.size(), [&](std::size_t i) {
    // Fills the cache on every core; check() will report what does not compile.
    const Source source = source_for(*entries[i]->lesson, entries[i]->submission.text.value_or(""));
    [[maybe_unused]] const Compiled compiled = station.compiler().compile(source);
  });

  // Timing waits for all testing to end, so a wave is tested together and then timed one by one.
  std::ranges::partition(entries, &Entry::likely_right);
  const std::size_t fit_on_card = station.card ? station.card->memory_bytes / kBytesAGrading : 1;
  const std::size_t wave = std::clamp<std::size_t>(fit_on_card, 1, usable_cores());

  std::mutex reporting;
  std::size_t graded = 0;
  for (std::size_t first = 0; first < entries.size(); first += wave) {
    parallel_for(std::min(wave, entries.size() - first), [&](std::size_t i) {
      Entry& entry = *entries[first + i];
      entry.result =
          check(station, *entry.lesson, entry.submission, {.zero_outputs = entry.zero_outputs});
      const std::scoped_lock lock(reporting);
      on_graded(++graded);
    });
  }
}

}  // namespace clinic
