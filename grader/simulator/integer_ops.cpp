// Integer arithmetic and logic. What is right in 64 bits and then cut short needs no type.

#include <algorithm>
#include <functional>
#include <limits>

#include "simulator/lanewise.h"
#include "simulator/scopes.h"

namespace clinic::simulator {
namespace {

using Word = std::uint32_t;
__extension__ using Wide = __int128;
__extension__ using WideBits = unsigned __int128;

template <class T>
constexpr unsigned kWidth = 8 * sizeof(T);

constexpr Bits ones(Bits count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

template <class T>
Bits raw(T value) {
  return bits_of(value) & ones(kWidth<T>);
}

template <class Function>
void any_width(Instruction& instruction) {
  instruction.take_type();
  if constexpr (std::is_invocable_v<Function, Bits>) {
    instruction.emit_plain(lanewise<Bits>(Function()), 1);
  } else {
    instruction.emit_plain(lanewise<Bits, Bits>(Function()), 2);
  }
}

/// For a function of one or two values of the instruction's type.
template <class Function>
void typed(Instruction& instruction, Function) {
  constexpr bool kIsUnary = std::is_invocable_v<Function, int>;
  const auto choose = []<class T>(T) {
    if constexpr (kIsUnary) {
      return lanewise<T>(Function());
    } else {
      return lanewise<T, T>(Function());
    }
  };
  instruction.emit_plain(for_integer(instruction, instruction.take_type(), choose),
                         kIsUnary ? 1 : 2);
}

/// Emits `result = a + b` or `a - b`, with the carry in or out that the instruction asks for.
void add_with_carry(Instruction& instruction, Type type, Register a, Register b, bool subtracts) {
  const Register carry = instruction.scopes().carry();
  const Register carry_in = instruction.opcode().ends_with('c') ? carry : instruction.constant(0);
  const Register width = instruction.constant(Bits{8} * type.bytes);
  const Register sign = instruction.constant(subtracts ? ~Bits{0} : 1);
  const Register result =
      instruction.compute(lanewise<Bits, Bits, bool, Bits>([](Bits x, Bits y, bool in, Bits by) {
                            return x + (by * (y + (in ? 1 : 0)));
                          }),
                          {a, b, carry_in, sign});
  if (instruction.take("cc")) {
    const auto carries = [](Bits x, Bits y, bool in, std::int64_t by, Bits bits) {
      const Wide exact = Wide{x & ones(bits)} + (by * (Wide{y & ones(bits)} + (in ? 1 : 0)));
      return (exact >> bits) != 0;
    };
    instruction.emit(lanewise<Bits, Bits, bool, std::int64_t, Bits>(carries), carry,
                     {a, b, carry_in, sign, width});
  }
  instruction.emit(copying(), instruction.out(), {result});
}

void add_or_subtract(Instruction& instruction) {
  const bool subtracts = instruction.opcode().starts_with("sub");
  const Type type = instruction.take_type();
  if (instruction.opcode().ends_with('c') || instruction.has("cc")) {
    const Register a = instruction.in(1);
    return add_with_carry(instruction, type, a, instruction.in(2), subtracts);
  }
  instruction.emit_plain(
      subtracts ? lanewise<Bits, Bits>(std::minus()) : lanewise<Bits, Bits>(std::plus()), 2);
}

Handler product_for(Instruction& instruction, Type type) {
  if (instruction.take("lo")) return lanewise<Bits, Bits>(std::multiplies());
  if (instruction.take("wide")) {
    return for_integer(instruction, type, []<class T>(T) {
      return lanewise<T, T>([](T a, T b) { return bits_of(a) * bits_of(b); });
    });
  }
  if (!instruction.take("hi")) instruction.refuse();
  return for_integer(instruction, type, []<class T>(T) {
    using Product = std::conditional_t<std::is_signed_v<T>, Wide, WideBits>;
    return lanewise<T, T>(
        [](T a, T b) { return static_cast<T>(Product{a} * Product{b} >> kWidth<T>); });
  });
}

Handler short_product_for(Instruction& instruction, Type type) {
  if (!instruction.take("lo")) instruction.refuse();
  if (!type.is_signed())
    return lanewise<Bits, Bits>([](Bits a, Bits b) { return (a & ones(24)) * (b & ones(24)); });
  return lanewise<Word, Word>([](Word a, Word b) {
    return std::int64_t{static_cast<std::int32_t>(a << 8) >> 8} *
           (static_cast<std::int32_t>(b << 8) >> 8);
  });
}

void multiply(Instruction& instruction) {
  const Type type = instruction.take_type();
  const Handler product = instruction.opcode().ends_with("24")
                              ? short_product_for(instruction, type)
                              : product_for(instruction, type);
  if (instruction.opcode().starts_with("mul")) {
    instruction.emit_plain(product, 2);
    return;
  }
  const Register term = instruction.compute(product, {instruction.in(1), instruction.in(2)});
  if (instruction.opcode() == "madc" || instruction.has("cc"))
    return add_with_carry(instruction, type, term, instruction.in(3), false);
  instruction.emit(lanewise<Bits, Bits>(std::plus()), instruction.out(), {term, instruction.in(3)});
}

// The hardware does not trap, and gives all ones for a divisor of 0.
void divide(Instruction& instruction) {
  typed(instruction, []<class T>(T a, T b) {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return -bits_of(a);
    return b == 0 ? ~Bits{0} : bits_of(a / b);
  });
}

void take_remainder(Instruction& instruction) {
  typed(instruction, []<class T>(T a, T b) {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Bits{0};
    return b == 0 ? ~Bits{0} : bits_of(a % b);
  });
}

void sum_of_differences(Instruction& instruction) {
  const auto choose = []<class T>(T) {
    return lanewise<T, T, Bits>(
        [](T a, T b, Bits c) { return c + bits_of(std::max(a, b)) - bits_of(std::min(a, b)); });
  };
  instruction.emit_plain(for_integer(instruction, instruction.take_type(), choose), 3);
}

void shift_left(Instruction& instruction) {
  instruction.take_type();
  instruction.emit_plain(
      lanewise<Bits, Word>([](Bits a, Word by) { return by < 64 ? a << by : 0; }), 2);
}

void shift_right(Instruction& instruction) {
  const auto choose = []<class T>(T) {
    return lanewise<T, Word>([](T a, Word by) {
      const auto nearly = static_cast<T>(a >> std::min(by, kWidth<T> - 1));
      return by < kWidth<T> ? nearly : static_cast<T>(nearly >> 1);
    });
  };
  instruction.emit_plain(for_integer(instruction, instruction.take_type(), choose), 2);
}

/// A count of bits, which the instruction says to clamp at 32 or to wrap.
Register bit_count(Instruction& instruction, std::size_t index, bool wraps) {
  const Handler limit = wraps ? lanewise<Word>([](Word n) { return n % 32; })
                              : lanewise<Word>([](Word n) { return std::min(n, 32U); });
  return instruction.compute(limit, {instruction.in(index)});
}

bool takes_wrap(Instruction& instruction) {
  instruction.take("clamp");
  return instruction.take("wrap");
}

void funnel_shift(Instruction& instruction) {
  instruction.take_type();
  const Register by = bit_count(instruction, 3, takes_wrap(instruction));
  const Handler shift = instruction.take_one({"l", "r"}) == 0
                            ? lanewise<Word, Bits, Word>([](Word low, Bits high, Word n) {
                                return ((high << 32) | low) << n >> 32;
                              })
                            : lanewise<Word, Bits, Word>([](Word low, Bits high, Word n) {
                                return ((high << 32) | low) >> n;
                              });
  instruction.emit(shift, instruction.out(), {instruction.in(1), instruction.in(2), by});
}

void make_mask(Instruction& instruction) {
  instruction.take_type();
  const bool wraps = takes_wrap(instruction);
  instruction.emit(
      lanewise<Word, Word>([](Word start, Word length) { return ones(length) << start; }),
      instruction.out(), {bit_count(instruction, 1, wraps), bit_count(instruction, 2, wraps)});
}

void extract_field(Instruction& instruction) {
  const auto choose = []<class T>(T) {
    return lanewise<T, std::uint8_t, std::uint8_t>([](T a, unsigned start, unsigned length) {
      const Bits field =
          bits_of(a >> std::min(start, kWidth<T> - 1) >> (start < kWidth<T> ? 0 : 1)) &
          ones(length);
      const bool is_negative = std::is_signed_v<T> && length > 0 &&
                               ((raw(a) >> std::min(start + length - 1, kWidth<T> - 1)) & 1) != 0;
      return is_negative ? field | ~ones(length) : field;
    });
  };
  instruction.emit_plain(for_integer(instruction, instruction.take_type(), choose), 3);
}

void insert_field(Instruction& instruction) {
  instruction.take_type();
  const auto insert = [](Bits field, Bits into, unsigned start, unsigned length) {
    return start >= 64 ? into
                       : (into & ~(ones(length) << start)) | ((field & ones(length)) << start);
  };
  instruction.emit_plain(lanewise<Bits, Bits, std::uint8_t, std::uint8_t>(insert), 4);
}

void find_top_bit(Instruction& instruction) {
  const auto top = []<class T>(T a) {
    const bool is_negative = std::is_signed_v<T> && (raw(a) >> (kWidth<T> - 1)) != 0;
    return 63 - std::countl_zero(is_negative ? ~bits_of(a) : bits_of(a));
  };
  if (!instruction.take("shiftamt")) return typed(instruction, top);
  typed(instruction, []<class T>(T a) {
    const int place = decltype(top)()(a);
    return place < 0 ? place : static_cast<int>(kWidth<T>) - 1 - place;
  });
}

void reverse_bits(Instruction& instruction) {
  typed(instruction, []<class T>(T a) {
    Bits reversed = 0;
    for (unsigned bit = 0; bit < kWidth<T>; ++bit)
      reversed = (reversed << 1) | ((raw(a) >> bit) & 1);
    return reversed;
  });
}

void permute_bytes(Instruction& instruction) {
  instruction.take_type();
  const auto permute = [](Word low, Bits high, Word choice) {
    Word result = 0;
    for (unsigned place = 0; place < 4; ++place, choice >>= 4) {
      auto byte = static_cast<std::uint8_t>(((high << 32) | low) >> (8 * (choice & 7)));
      if ((choice & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
      result |= Word{byte} << (8 * place);
    }
    return result;
  };
  instruction.emit_plain(lanewise<Word, Bits, Word>(permute), 3);
}

void apply_table(Instruction& instruction) {
  instruction.take_type();
  const auto look_up = [](Word a, Word b, Word c, Word table) {
    Word result = 0;
    for (unsigned row = 0; row < 8; ++row) {
      if (has_lane(table, row))
        result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    }
    return result;
  };
  instruction.emit_plain(lanewise<Word, Word, Word, Word>(look_up), 4);
}

template <class A, class B>
Handler dot_product() {
  return lanewise<Word, Word, Word>([](Word a, Word b, Word sum) {
    for (unsigned shift = 0; shift < 32; shift += 8)
      sum += static_cast<Word>(static_cast<A>(a >> shift) * static_cast<B>(b >> shift));
    return sum;
  });
}

void dot_of_bytes(Instruction& instruction) {
  using std::int8_t;
  using std::uint8_t;
  const std::array forms{dot_product<uint8_t, uint8_t>(), dot_product<uint8_t, int8_t>(),
                         dot_product<int8_t, uint8_t>(), dot_product<int8_t, int8_t>()};
  const std::size_t first = instruction.take_type().is_signed() ? 2 : 0;
  instruction.emit_plain(forms.at(first + (instruction.take_type().is_signed() ? 1 : 0)), 3);
}

}  // namespace

const Decoders& integer_decoders() {
  static const Decoders decoders{
      {"add", add_or_subtract},
      {"addc", add_or_subtract},
      {"sub", add_or_subtract},
      {"subc", add_or_subtract},
      {"mul", multiply},
      {"mul24", multiply},
      {"mad", multiply},
      {"mad24", multiply},
      {"madc", multiply},
      {"div", divide},
      {"rem", take_remainder},
      {"sad", sum_of_differences},
      {"dp4a", dot_of_bytes},
      {"neg", any_width<std::negate<>>},
      {"abs",
       [](Instruction& each) {
         typed(each, [](auto a) { return a > 0 ? bits_of(a) : -bits_of(a); });
       }},
      {"min", [](Instruction& each) { typed(each, [](auto a, auto b) { return a < b ? a : b; }); }},
      {"max", [](Instruction& each) { typed(each, [](auto a, auto b) { return a < b ? b : a; }); }},
      {"and", any_width<std::bit_and<>>},
      {"or", any_width<std::bit_or<>>},
      {"xor", any_width<std::bit_xor<>>},
      {"not", any_width<std::bit_not<>>},
      {"cnot", [](Instruction& each) { typed(each, [](auto a) { return a == 0; }); }},
      {"lop3", apply_table},
      {"shl", shift_left},
      {"shr", shift_right},
      {"shf", funnel_shift},
      {"bmsk", make_mask},
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"bfind", find_top_bit},
      {"brev", reverse_bits},
      {"prmt", permute_bytes},
      {"popc",
       [](Instruction& each) { typed(each, [](auto a) { return std::popcount(raw(a)); }); }},
      {"clz", [](Instruction& each) {
         typed(each, []<class T>(T a) {
           return std::countl_zero(static_cast<std::make_unsigned_t<T>>(a));
         });
       }}};
  return decoders;
}

}  // namespace clinic::simulator
