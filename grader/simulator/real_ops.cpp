// Floating-point arithmetic. The hardware's approximations are worked out to full accuracy.

#include <cuda_fp16.h>

#include <cmath>
#include <functional>

#include "simulator/reals.h"

namespace clinic::simulator {
namespace {

void with_rounding(Warp& warp, const Op& op, Mask lanes) {
  std::fesetround(op.rounding);
  op.inner(warp, op, lanes);
  std::fesetround(FE_TONEAREST);
}

Handler flushing(Type type) {
  return for_real(type, []<class T>(T) {
    return lanewise<T>(
        [](T a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(T{0}, a) : a; });
  });
}

Handler saturating(Type type) {
  return for_real(type, []<class T>(T) {
    return lanewise<T>([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; });
  });
}

template <std::size_t Inputs, class Function>
void arithmetic(Instruction& instruction, Function) {
  const Type type = instruction.take_type();
  RealModifiers modifiers(instruction);
  if (instruction.operand_count() != Inputs + 1) instruction.refuse();
  Op op;
  op.handler = for_real(type, []<class T>(T) {
    if constexpr (Inputs == 1) return lanewise<T>(Function());
    if constexpr (Inputs == 2) return lanewise<T, T>(Function());
    if constexpr (Inputs == 3) return lanewise<T, T, T>(Function());
  });
  for (std::size_t index = 0; index < Inputs; ++index)
    op.in.at(index) = modifiers.in(index + 1, type);
  modifiers.emit(op, type);
}

void multiply_add(Instruction& instruction) {
  arithmetic<3>(instruction, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

/// A NaN gives way to a number, and -0 is below +0.
template <bool WantsLeast>
void extreme(Instruction& instruction) {
  arithmetic<2>(instruction, [](auto a, auto b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
    return (a == b ? std::signbit(a) : a < b) == WantsLeast ? a : b;
  });
}

}  // namespace

RealModifiers::RealModifiers(Instruction& instruction)
    : instruction_(&instruction),
      rounding_(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}.at(
          instruction.take_one({"rn", "rz", "rm", "rp"}).value_or(0))),
      flushes_(instruction.take("ftz")),
      saturates_(instruction.take("sat")) {
  instruction.take_one({"approx", "full"});
}

Register RealModifiers::in(std::size_t index, Type type) {
  const Register source = instruction_->in(index, type);
  if (type == kHalf) {
    return instruction_->compute(lanewise<std::uint16_t>([](std::uint16_t bits) {
                                   return double{__half2float(__half_raw{bits})};
                                 }),
                                 {source});
  }
  return flushes_ && type == kSingle ? instruction_->compute(flushing(type), {source}) : source;
}

void RealModifiers::emit(Op op, Type type) {
  if (rounding_ != FE_TONEAREST) {
    if (type == kHalf) instruction_->refuse();
    op.inner = std::exchange(op.handler, with_rounding);
    op.rounding = rounding_;
  }
  const Register result = op.out[0] = instruction_->out();
  instruction_->emit(op);
  if (flushes_ && type == kSingle) instruction_->emit(flushing(type), result, {result});
  if (saturates_ && type.is_real()) instruction_->emit(saturating(type), result, {result});
  if (type == kHalf) {
    instruction_->emit(lanewise<double>([](double a) { return __half_raw(__double2half(a)).x; }),
                       result, {result});
  }
}

const Decoders& real_decoders() {
  using I = Instruction;
  static const Decoders decoders{
      {"add", [](I& each) { arithmetic<2>(each, std::plus()); }},
      {"sub", [](I& each) { arithmetic<2>(each, std::minus()); }},
      {"mul", [](I& each) { arithmetic<2>(each, std::multiplies()); }},
      {"div", [](I& each) { arithmetic<2>(each, std::divides()); }},
      {"neg", [](I& each) { arithmetic<1>(each, std::negate()); }},
      {"fma", multiply_add},
      {"mad", multiply_add},
      {"min", extreme<true>},
      {"max", extreme<false>},
      {"copysign",
       [](I& each) { arithmetic<2>(each, [](auto a, auto b) { return std::copysign(b, a); }); }},
      {"abs", [](I& each) { arithmetic<1>(each, [](auto a) { return std::abs(a); }); }},
      {"rcp", [](I& each) { arithmetic<1>(each, [](auto a) { return 1 / a; }); }},
      {"sqrt", [](I& each) { arithmetic<1>(each, [](auto a) { return std::sqrt(a); }); }},
      {"rsqrt", [](I& each) { arithmetic<1>(each, [](auto a) { return 1 / std::sqrt(a); }); }},
      {"sin", [](I& each) { arithmetic<1>(each, [](auto a) { return std::sin(a); }); }},
      {"cos", [](I& each) { arithmetic<1>(each, [](auto a) { return std::cos(a); }); }},
      {"tanh", [](I& each) { arithmetic<1>(each, [](auto a) { return std::tanh(a); }); }},
      {"lg2", [](I& each) { arithmetic<1>(each, [](auto a) { return std::log2(a); }); }},
      {"ex2", [](I& each) { arithmetic<1>(each, [](auto a) { return std::exp2(a); }); }}};
  return decoders;
}

}  // namespace clinic::simulator
