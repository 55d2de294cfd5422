#pragma once

// Which of a lesson's many possible mutants are graded.

#include <functional>

#include "benchmark/mutation.h"

namespace clinic {

struct Mutant : Mutation {
  std::string file;  ///< Below solutions/, as "21-reduction/variants/plain.cu".

  /// Says which mutant it is, whatever else changes in the file.
  [[nodiscard]] std::pair<std::string, LineChange> key() const { return {file, change}; }
};

/// Takes a lesson's mutants in an order that depends only on their keys. It takes all that touch
/// synchronisation, which are few, and then as many of each other kind as of the rest.
class MutantChooser {
 public:
  /// @param others how many to take, besides those that touch synchronisation
  MutantChooser(std::vector<Mutant> candidates, std::size_t others);

  /// Those to try now. Each must be given to keep() or dropped before the next call. Empty at the
  /// end.
  std::vector<Mutant> propose();
  void keep(Mutant mutant);

  [[nodiscard]] const std::vector<Mutant>& kept() const { return kept_; }

 private:
  std::vector<Mutant> waiting_;
  std::vector<Mutant> kept_;
  std::size_t others_;
};

}  // namespace clinic
