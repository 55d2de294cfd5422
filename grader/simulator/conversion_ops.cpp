// Moves, conversions, comparisons and selections.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "simulator/reals.h"

namespace clinic::simulator {
namespace {

void move(Instruction& instruction) {
  const Type type = instruction.take_type();
  const std::size_t results = instruction.operand(0).size();
  const std::size_t sources = instruction.operand(1).size();
  if (results == 1 && sources == 1) {
    instruction.emit_plain(copying(), 1, type);
    return;
  }
  const std::size_t parts = std::max(results, sources);
  if (std::min(results, sources) != 1 || type.bytes % parts != 0) instruction.refuse();
  const Bits width = 8 * (type.bytes / parts);
  if (results > 1) {
    const Register whole = instruction.in(1);
    for (std::size_t part = 0; part < parts; ++part) {
      instruction.emit(lanewise<Bits, Bits>([](Bits a, Bits by) { return a >> by; }),
                       instruction.out(0, part), {whole, instruction.constant(part * width)});
    }
    return;
  }
  const Handler join = lanewise<Bits, Bits, Bits>([](Bits high, Bits low, Bits bits) {
    return (high << bits) | (low & ((Bits{1} << bits) - 1));
  });
  Register whole = instruction.in(1, kAddress, parts - 1);
  for (std::size_t part = parts - 1; part-- > 0;) {
    whole = instruction
                .emit(join, part == 0 ? instruction.out() : instruction.temporary(),
                      {whole, instruction.in(1, kAddress, part), instruction.constant(width)})
                .out[0];
  }
}

/// Makes an integer right in all 64 bits.
Handler extending(const Instruction& instruction, Type type) {
  return for_any_integer(instruction, type,
                         []<class T>(T) { return lanewise<T>([](T a) { return a; }); });
}

template <class T, class From>
T clamped(From value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<From>) {
    // The hardware makes 0 of a NaN, but for a double or 64 bits only the top bit.
    if (std::isnan(value))
      return sizeof(From) == 8 || sizeof(T) == 8 ? static_cast<T>(Bits{1} << ((8 * sizeof(T)) - 1))
                                                 : T{0};
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<T>(value);
  } else {
    if (std::cmp_less(value, Limits::min())) return Limits::min();
    return std::cmp_greater(value, Limits::max()) ? Limits::max() : static_cast<T>(value);
  }
}

template <class From>
Handler clamping(const Instruction& instruction, Type to) {
  return for_any_integer(instruction, to, []<class T>(T) {
    return lanewise<From>([](From a) { return clamped<T>(a); });
  });
}

template <class From>
Handler to_real(Type to) {
  return for_real(
      to, []<class T>(T) { return lanewise<From>([](From a) { return static_cast<T>(a); }); });
}

Handler rounding_to_whole(std::size_t mode, Type type) {
  return for_real(type, [mode]<class T>(T) {
    return std::array{lanewise<T>([](T a) { return std::nearbyint(a); }),
                      lanewise<T>([](T a) { return std::trunc(a); }),
                      lanewise<T>([](T a) { return std::floor(a); }),
                      lanewise<T>([](T a) { return std::ceil(a); })}
        .at(mode);
  });
}

void convert_integer(Instruction& instruction, Type to, Type from) {
  const bool saturates = !to.is_real() && instruction.take("sat");
  if (!to.is_real() && !saturates &&
      (to.bytes <= from.bytes || to.bytes == 8 || to.is_signed() || !from.is_signed())) {
    instruction.emit_plain(extending(instruction, to.bytes <= from.bytes ? to : from), 1);
    return;
  }
  const Register wide = instruction.compute(extending(instruction, from), {instruction.in(1)});
  if (to.is_real()) {
    return RealModifiers(instruction)
        .emit({.handler = from.is_signed() ? to_real<std::int64_t>(to) : to_real<Bits>(to),
               .in = {wide}},
              to);
  }
  const Handler clamp =
      from.is_signed() ? clamping<std::int64_t>(instruction, to) : clamping<Bits>(instruction, to);
  instruction.emit(saturates ? clamp : extending(instruction, to), instruction.out(), {wide});
}

void convert(Instruction& instruction) {
  const Type to = instruction.take_type();
  const Type from = instruction.take_type();
  if (instruction.operand_count() != 2) instruction.refuse();
  if (!from.is_real()) return convert_integer(instruction, to, from);

  RealModifiers modifiers(instruction);
  Register value = modifiers.in(1, from);
  if (const auto mode = instruction.take_one({"rni", "rzi", "rmi", "rpi"}))
    value = instruction.compute(rounding_to_whole(*mode, from), {value});
  const Handler change = for_real(from, [&]<class T>(T) {
    return to.is_real() ? to_real<T>(to) : clamping<T>(instruction, to);
  });
  modifiers.emit({.handler = change, .in = {value}}, to);
}

// A comparison is the set of outcomes for which it holds.
constexpr Bits kLess = 1;
constexpr Bits kEqual = 2;
constexpr Bits kGreater = 4;
constexpr Bits kUnordered = 8;

Bits take_relation(Instruction& instruction) {
  const auto outcomes = instruction.take_one(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (outcomes) return *outcomes + 1;
  const auto natural = instruction.take_one({"lo", "ls", "hi", "hs"});
  if (!natural) instruction.refuse();
  return std::array{kLess, kLess | kEqual, kGreater, kGreater | kEqual}.at(*natural);
}

template <class T>
Handler comparing(T) {
  return lanewise<T, T, Bits>([](T a, T b, Bits relation) {
    const Bits outcome = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
    return ((outcome == 0 ? kUnordered : outcome) & relation) != 0;
  });
}

Op comparison(Instruction& instruction, Type type) {
  const Register relation = instruction.constant(take_relation(instruction));
  const auto choose = [](auto value) { return comparing(value); };
  if (!type.is_real())
    return {.handler = for_integer(instruction, type, choose),
            .in = {instruction.in(1), instruction.in(2), relation}};
  RealModifiers modifiers(instruction);
  return {.handler = for_real(type, choose),
          .in = {modifiers.in(1, type), modifiers.in(2, type), relation}};
}

void set_predicate(Instruction& instruction) {
  Op compare = comparison(instruction, instruction.take_type());
  const auto logic = instruction.take_one({"and", "or", "xor"});
  const bool is_plain = !logic && instruction.operand(0).size() == 1;
  compare.out[0] = is_plain ? instruction.out() : instruction.temporary();
  const Register holds = instruction.emit(compare).out[0];
  if (is_plain) return;

  const Register other =
      instruction.compute(copying(), {logic ? instruction.in(3) : instruction.constant(1)});
  const Handler combine =
      std::array{lanewise<Bits, Bits>(std::bit_and()), lanewise<Bits, Bits>(std::bit_or()),
                 lanewise<Bits, Bits>(std::bit_xor())}
          .at(logic.value_or(0));
  if (instruction.operand(0).size() > 1)
    instruction.emit(combine, instruction.out(0, 1),
                     {instruction.compute(lanewise<Bits>(std::bit_not()), {holds}), other});
  instruction.emit(combine, instruction.out(), {holds, other});
}

Handler selecting() {
  return lanewise<Bits, Bits, bool>([](Bits a, Bits b, bool first) { return first ? a : b; });
}

void set_value(Instruction& instruction) {
  const Type to = instruction.take_type();
  if (to.bytes != 4) instruction.refuse();
  Op compare = comparison(instruction, instruction.take_type());
  compare.out[0] = instruction.temporary();
  instruction.emit(compare);
  instruction.emit(selecting(), instruction.out(),
                   {instruction.constant(to.is_real() ? bits_of(1.0F) : ~Bits{0}),
                    instruction.constant(0), compare.out[0]});
}

void select(Instruction& instruction) {
  instruction.emit_plain(selecting(), 3, instruction.take_type());
}

}  // namespace

const Decoders& conversion_decoders() {
  static const Decoders decoders{{"mov", move},
                                 {"cvt", convert},
                                 {"setp", set_predicate},
                                 {"set", set_value},
                                 {"selp", select}};
  return decoders;
}

}  // namespace clinic::simulator
