#include "benchmark/mutant_choice.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/hash.h"

namespace clinic {
namespace {

bool touches_synchronisation(const Mutant& mutant) {
  return mutant.mutator == Mutator::drop_barrier || mutant.mutator == Mutator::drop_fence ||
         mutant.mutator == Mutator::plain_atomic;
}

}  // namespace

MutantChooser::MutantChooser(std::vector<Mutant> candidates, std::size_t others) : others_(others) {
  std::map<std::string, Mutant> by_hash;
  for (Mutant& mutant : candidates) {
    const auto& [after, line, becomes] = mutant.change;
    const std::string hash = sha256_of_parts({mutant.file, after, line, becomes});
    by_hash.emplace(hash, std::move(mutant));
  }
  for (auto& [hash, mutant] : by_hash) waiting_.push_back(std::move(mutant));
}

std::vector<Mutant> MutantChooser::propose() {
  std::map<Mutator, std::size_t> by_mutator;
  std::map<std::pair<std::string, std::string>, std::size_t> by_edit;
  std::size_t in_solve = 0;
  std::size_t others = 0;
  const auto count = [&](const Mutant& mutant) {
    ++by_mutator[mutant.mutator];
    ++by_edit[{mutant.change.line, mutant.change.becomes}];
    in_solve += mutant.is_in_solve ? 1 : 0;
    others += touches_synchronisation(mutant) ? 0 : 1;
  };
  std::ranges::for_each(kept_, count);

  // Variants share many lines, and launches are all alike, so repeats of either come last.
  const auto place = [&](const Mutant& mutant) {
    return std::tuple{
        !touches_synchronisation(mutant),
        by_edit[{mutant.change.line, mutant.change.becomes}] + (mutant.is_in_solve ? in_solve : 0),
        by_mutator[mutant.mutator]};
  };
  std::vector<Mutant> proposed;
  while (!waiting_.empty()) {
    const auto next = std::ranges::min_element(waiting_, {}, place);
    if (!touches_synchronisation(*next) && others >= others_) break;
    count(*next);
    proposed.push_back(std::move(*next));
    waiting_.erase(next);
  }
  return proposed;
}

void MutantChooser::keep(Mutant mutant) { kept_.push_back(std::move(mutant)); }

}  // namespace clinic
