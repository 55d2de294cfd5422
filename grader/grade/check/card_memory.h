#pragma once

#include <condition_variable>
#include <mutex>
#include <semaphore>

#include "check/judge_process.h"

namespace clinic {

/// A card's memory, where there is too little for all the workers of a batch. They take turns, as
/// many at once as fit.
class CardMemory {
 public:
  /// Bytes that are set aside for as long as it lives.
  class Share {
   public:
    /// Waits for them, behind those who asked before. More than there is means all of it.
    Share(CardMemory& memory, std::size_t bytes);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { shrink_to(0); }

    void shrink_to(std::size_t bytes);

   private:
    CardMemory* memory_;
    std::size_t bytes_;
  };

  static constexpr std::size_t kAll = std::size_t{1} << 60;

  explicit CardMemory(std::size_t bytes) : total_(bytes), free_(bytes) {}

  /// Runs a judge's cases once its worker fits, and ends it. Hold a GPU lock.
  /// @param memory null if it is not scarce: the judge then runs at once, and stays
  /// @param job the judge's own
  /// @param tool_bytes what a sanitizer adds to the worker, or kAll to have the card alone
  static CasesReport run_cases(CardMemory* memory, JudgeProcess& judge, const CasesJob& job,
                               const Programs& programs, std::size_t tool_bytes = 0);

 private:
  std::size_t total_;
  /// A context is largest when new, and the driver makes only about so many at once.
  std::counting_semaphore<> openings_{3};
  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t free_;
};

/// An estimate of what a worker takes of a card's memory before it has any data.
std::size_t context_bytes(const Card& card);

}  // namespace clinic
