#include "simulator/scopes.h"

#include <algorithm>
#include <ranges>

#include "simulator/faults.h"

namespace clinic::simulator {
namespace {

constexpr std::size_t kWidestAlignment = 16;
/// Where cooperative groups' tiles of several warps meet, from sm_80 on.
constexpr std::size_t kReservedSharedBytes = 512;
/// As in CUDA.
constexpr std::size_t kMostLocalBytes = std::size_t{512} << 10;

std::size_t rounded_up(std::size_t bytes, std::size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

std::size_t append(std::size_t& used, const Variable& variable) {
  const std::size_t start = rounded_up(used, variable.alignment);
  used = start + variable.bytes;
  return start;
}

/// "%r<" for "%r12".
std::string family_of(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1) + "<";
}

}  // namespace

Scopes::Scopes(const Ptx& ptx, const Globals& globals, Kernel& kernel)
    : globals_(&globals), kernel_(&kernel), scopes_(1) {
  constant(0);  // Register 0, which operands that are not used refer to.
  dynamic_shared_ = fresh();
  carry_ = fresh();
  for (const Variable& variable : ptx.variables) {
    if (variable.space == "shared") declare(variable);
  }
}

void Scopes::declare(const Variable& variable) {
  scopes_.back().declared[variable.name + (variable.is_family ? "<" : "")] = &variable;
}

Register Scopes::constant(std::uint64_t value) {
  const auto [entry, is_new] = constants_.try_emplace(value, kernel_->registers);
  if (is_new) kernel_->constants.emplace_back(fresh(), value);
  return entry->second;
}

std::optional<std::uint64_t> Scopes::value_of(Register at) const {
  const auto found = std::ranges::lower_bound(kernel_->constants, std::pair{at, std::uint64_t{0}});
  if (found == kernel_->constants.end() || found->first != at) return std::nullopt;
  return found->second;
}

void Scopes::leave_shared_gap(std::size_t alignment) {
  const std::size_t end = kernel_->static_shared_bytes;
  if (end == 0) return;
  // ptxas may put any array first, where it is aligned for the widest vector.
  const std::size_t start = rounded_up(end + 1, std::max(alignment, kWidestAlignment));
  kernel_->shared_gaps.emplace_back(end, start);
  kernel_->reserved_shared_bytes += start - end;
  kernel_->static_shared_bytes = start;
}

Register Scopes::place(const Variable& variable) {
  if (variable.space == "reg") return fresh();
  if (variable.space == "shared") {
    if (variable.bytes == 0) return dynamic_shared_;
    if (!shared_.contains(&variable)) {
      leave_shared_gap(variable.alignment);
      shared_[&variable] = constant(append(kernel_->static_shared_bytes, variable));
    }
    return shared_[&variable];
  }
  if (variable.space != "local" && variable.space != "param")
    throw unsupported("a function's own ." + variable.space + " variable");
  const std::size_t start = append(kernel_->local_bytes, variable);
  if (kernel_->local_bytes > kMostLocalBytes) throw unsupported("so much local memory");
  return constant(start);
}

bool Scopes::is_predicate(const std::string& name) const {
  for (const Scope& scope : std::views::reverse(scopes_)) {
    for (const std::string& declared : {name, family_of(name)}) {
      if (scope.declared.contains(declared)) return scope.declared.at(declared)->type == kPredicate;
    }
  }
  return false;
}

std::optional<Register> Scopes::find(const std::string& name) {
  const std::string family = family_of(name);
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto known = scope.known.find(name); known != scope.known.end()) return known->second;
    for (const std::string& declared : {name, family}) {
      if (scope.declared.contains(declared)) {
        const Register at = place(*scope.declared[declared]);
        return scope.known[name] = at;
      }
    }
  }
  return std::nullopt;
}

Register Scopes::special(const std::string& name) {
  static const std::map<std::string_view, std::pair<Special, unsigned>> specials{
      {"%tid", {Special::thread, 0}},
      {"%ctaid", {Special::block, 0}},
      {"%ntid", {Special::block_size, 0}},
      {"%nctaid", {Special::grid_size, 0}},
      {"%laneid", {Special::lane, 0}},
      {"%warpid", {Special::warp, 0}},
      {"%lanemask_lt", {Special::lane_mask, 0b001}},
      {"%lanemask_le", {Special::lane_mask, 0b011}},
      {"%lanemask_eq", {Special::lane_mask, 0b010}},
      {"%lanemask_ge", {Special::lane_mask, 0b110}},
      {"%lanemask_gt", {Special::lane_mask, 0b100}},
      {"%envreg1", {Special::workspace, 1}},
      {"%envreg2", {Special::workspace, 0}},
      {"%dynamic_smem_size", {Special::dynamic_shared_bytes, 0}}};
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const auto found =
      specials.find(std::string_view(name).substr(0, name.size() - (has_axis ? 2 : 0)));
  if (found == specials.end())
    throw unsupported(name.starts_with('%') ? "the register " + name : "the address of " + name);
  const auto [value, variant] = found->second;
  kernel_->specials.push_back(
      {fresh(), value, has_axis ? static_cast<unsigned>(name.back() - 'x') : variant});
  return scopes_.front().known[name] = kernel_->specials.back().at;
}

Register Scopes::reserve_shared(const std::string& name) {
  leave_shared_gap(kWidestAlignment);
  const std::size_t start = kernel_->static_shared_bytes;
  kernel_->reserved_shared_bytes += kReservedSharedBytes;
  kernel_->static_shared_bytes += kReservedSharedBytes;
  return scopes_.front().known[name] = constant(start);
}

Register Scopes::read(const std::string& name) {
  if (const auto found = find(name)) return *found;
  if (const auto global = globals_->find(name); global != globals_->end())
    return constant(global->second);
  if (name == "%reserved_smem_offset_1") return reserve_shared(name);
  return name == "WARP_SZ" ? constant(kLanes) : special(name);
}

Register Scopes::written(const std::string& name) {
  const std::optional<Register> found = name == "_" ? fresh() : find(name);
  if (!found || value_of(*found)) throw unsupported("a result in \"" + name + "\"");
  return *found;
}

void Scopes::finish() {
  kernel_->dynamic_shared_start = rounded_up(kernel_->static_shared_bytes, kWidestAlignment);
  kernel_->constants.emplace_back(dynamic_shared_, kernel_->dynamic_shared_start);
}

}  // namespace clinic::simulator
