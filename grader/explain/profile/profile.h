#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clinic {

/// A line of the source. Both parts are empty where it is unknown.
struct SourceLine {
  std::string file;
  int number = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// One machine instruction, and what it cost over a whole launch.
struct Instruction {
  std::string text;     ///< "LDG.E.128 R8, [R12.64]", without its predicate.
  SourceLine line{};    ///< In the user's own files.
  double samples = 0;   ///< How often a warp was found at it.
  double executed = 0;  ///< By warps.
  double lanes = 0;     ///< Active ones, over all executions.
  int bits = 0;         ///< That each lane moves.
  double sectors = 0;
  double ideal_sectors = 0;
  double wavefronts = 0;  ///< Passes through shared memory.
  double ideal_wavefronts = 0;
  double repeated = 0;  ///< As in a Tally. Only the simulator knows.

  /// Whether its opcode, without modifiers, is one of these.
  [[nodiscard]] bool is(std::initializer_list<std::string_view> opcodes) const;
  [[nodiscard]] bool mentions(std::string_view part) const {
    return text.find(part) != std::string::npos;
  }
};

/// Some of a kernel's instructions. Copies share them.
class Code {
 public:
  using Quantity = std::function<double(const Instruction&)>;

  Code() = default;
  explicit Code(std::vector<Instruction> instructions);

  [[nodiscard]] Code where(const std::function<bool(const Instruction&)>& wanted) const;
  [[nodiscard]] Code of(std::initializer_list<std::string_view> opcodes) const;
  [[nodiscard]] Code on_line(const SourceLine& line) const;

  /// In the order of their addresses.
  [[nodiscard]] const std::vector<const Instruction*>& instructions() const { return chosen_; }
  [[nodiscard]] std::size_t size() const { return chosen_.size(); }
  [[nodiscard]] double sum(const Quantity& quantity) const;
  [[nodiscard]] double executed() const { return sum(&Instruction::executed); }
  [[nodiscard]] std::map<SourceLine, double> by_line(const Quantity& quantity) const;
  /// The line with the most of it.
  [[nodiscard]] SourceLine worst_line(const Quantity& quantity = &Instruction::executed) const;

 private:
  std::shared_ptr<const std::vector<Instruction>> all_;
  std::vector<const Instruction*> chosen_;
};

/// A unit of the card, and the share of the time for which it was working.
struct Load {
  std::string unit;
  double busy = 0;
};

/// What one of a call's launches moved.
struct LaunchTraffic {
  std::string kernel;
  double seconds = 0;
  double dram_bytes = 0;
  double loaded_bytes = 0;  ///< That its threads asked for, as are the stored ones.
  double stored_bytes = 0;
};

/// A kernel with less of a call's time is not diagnosed.
constexpr double kLeastShareOfCall = 0.1;

/// The counters of one launch.
struct Profile {
  std::string kernel;
  double share_of_time = 1;             ///< Its kernel's, of all the launches that were profiled.
  std::vector<LaunchTraffic> launches;  ///< All of those, in a lesson.
  bool is_simulated = false;
  std::map<std::string, double> metrics;
  Code code;
  std::map<SourceLine, std::string> source;  ///< The text of those lines that are known.

  /// NaN if this card does not count it, so that no comparison with it holds.
  [[nodiscard]] double operator[](const std::string& metric) const;
  /// A percentage, from 0 to 1.
  [[nodiscard]] double share(const std::string& metric) const { return (*this)[metric] / 100; }

  /// The share of the warps' time that they spent in these states.
  [[nodiscard]] double stalled(std::initializer_list<const char*> states) const;

  /// In place of the times that the simulator lacks: the share that these turns have of all the
  /// kernel's work. A wasted sector, a pass through shared memory or four instructions make one
  /// turn. A needed sector, which DRAM must deliver, makes three, and a local access four.
  [[nodiscard]] double share_of_work(double turns) const;

  /// Its loads and stores of global memory.
  [[nodiscard]] Code global_accesses() const;
  /// Multiplies and adds of reals, with a fused one as two. Tensor cores are left out.
  [[nodiscard]] double real_operations() const;

  [[nodiscard]] Load busiest_pipe() const;
  /// Of the pipes, the schedulers and the memories.
  [[nodiscard]] Load busiest_unit() const;
};

/// The metric that counts warps in a state.
std::string stall_metric(std::string_view state);

}  // namespace clinic
