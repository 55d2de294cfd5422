#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/kernel.h"
#include "simulator/memory.h"
#include "simulator/ptx.h"

namespace clinic::simulator {

/// The addresses of a module's global and constant variables.
using Globals = std::map<std::string, Address, std::less<>>;

/// What the names in a kernel stand for. Registers and memory are handed out at first use.
class Scopes {
 public:
  Scopes(const Ptx& ptx, const Globals& globals, Kernel& kernel);

  void open() { scopes_.emplace_back(); }
  void close() { scopes_.pop_back(); }
  void declare(const Variable& variable);
  /// Makes a name stand for what a register holds, such as an address.
  void bind(const std::string& name, Register value) { scopes_.back().known[name] = value; }

  /// The register that holds this name's value: a variable's is its address in its own space.
  Register read(const std::string& name);
  /// Refuses all but declared registers.
  Register written(const std::string& name);

  [[nodiscard]] bool is_predicate(const std::string& name) const;

  Register constant(std::uint64_t value);
  /// Nothing unless it is a constant.
  [[nodiscard]] std::optional<std::uint64_t> value_of(Register at) const;
  Register fresh() { return kernel_->registers++; }
  /// For add.cc and its kin.
  [[nodiscard]] Register carry() const { return carry_; }

  /// Places the launch's shared memory after all the static.
  void finish();

 private:
  struct Scope {
    std::map<std::string, const Variable*, std::less<>> declared;
    std::map<std::string, Register, std::less<>> known;
  };

  std::optional<Register> find(const std::string& name);
  /// Before the next variable, so that a store past the end of the last one shows.
  void leave_shared_gap(std::size_t alignment);
  Register place(const Variable& variable);
  Register special(const std::string& name);
  Register reserve_shared(const std::string& name);

  const Globals* globals_;
  Kernel* kernel_;
  std::vector<Scope> scopes_;
  std::map<std::uint64_t, Register> constants_;
  std::map<const Variable*, Register> shared_;  ///< One copy, however often its function is called.
  Register dynamic_shared_ = 0;
  Register carry_ = 0;
};

}  // namespace clinic::simulator
