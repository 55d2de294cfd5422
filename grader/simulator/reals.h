#pragma once

#include <cfenv>

#include "simulator/lanewise.h"

namespace clinic::simulator {

/// The modifiers that floating-point instructions share. Halves are worked on as doubles, which
/// hold a sum or a product of two exactly.
class RealModifiers {
 public:
  explicit RealModifiers(Instruction& instruction);

  /// The type in which values of this one are worked on.
  static Type working_type(Type type) { return type == kHalf ? kDouble : type; }

  /// An operand, flushed and widened as need be.
  Register in(std::size_t index, Type type);

  /// Emits `op`, which gives a value of the working type, with all that makes that the result.
  void emit(Op op, Type type);

 private:
  Instruction* instruction_;
  int rounding_;
  bool flushes_;
  bool saturates_;
};

}  // namespace clinic::simulator
