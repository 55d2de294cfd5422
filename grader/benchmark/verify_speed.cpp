#include "benchmark/verify_speed.h"

#include <fmt/format.h>

#include <future>

#include "testing/memory_holder.h"

namespace clinic {

bool print_verify_speed(const Bench& bench, std::size_t free_mebibytes) {
  constexpr std::size_t kMebibyte = std::size_t{1} << 20;
  MemoryHolder holder(bench.host);
  holder.leave_free(free_mebibytes * kMebibyte);
  const std::size_t free = holder.free_bytes();

  std::vector<std::string> arguments{"verify"};
  for (const Lesson* lesson : bench.lessons) arguments.push_back(lesson->id);
  Command verify = bench.workspace.command(arguments);
  verify.attached = true;
  verify.limits.seconds.reset();
  const Stopwatch watch;
  auto outcome = std::async(std::launch::async, [&] { return run(verify); });
  std::size_t least_free = free;
  while (outcome.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    least_free = std::min(least_free, holder.free_bytes());

  const bool passed = outcome.get().succeeded();
  print_header({"lessons", "outcome", "time", "memory left free", "most memory used"});
  fmt::print("| {} | {} | {:.0f} s | {} MiB | {} MiB |\n", bench.lessons.size(),
             passed ? "passed" : "failed", watch.seconds(), free / kMebibyte,
             (free - least_free) / kMebibyte);
  return passed;
}

}  // namespace clinic
