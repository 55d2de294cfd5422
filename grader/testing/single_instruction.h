#pragma once

// Runs a few PTX instructions on the simulator, with other operands in each thread.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "simulator/lanewise.h"
#include "simulator/program.h"
#include "support/text.h"

namespace clinic::simulator::single_instruction {

using std::int32_t;
using std::int64_t;
using std::uint32_t;

constexpr unsigned kThreads = 1000;

/// Each thread has the operands a, b and c, and leaves its result in d, all of 64 bits. A, B, C and
/// D are their low halves.
constexpr const char* kHarness = R"(.version 8.0
.target sm_75
.address_size 64
.entry test(.param .u64 table) {
  .reg .b64 a, b, c, d, row; .reg .b32 A, B, C, D, high; .reg .pred p, q;
  ld.param.u64 row, [table];
  mov.u32 A, %tid.x;
  mad.wide.u32 row, A, 32, row;
  ld.global.v2.u64 {a, b}, [row]; ld.global.u64 c, [row+16];
  mov.b64 {A, high}, a; mov.b64 {B, high}, b; mov.b64 {C, high}, c;
  CODE;
  ret;
})";

struct Row {
  Bits a, b, c, result;
};

/// Edges of every width, and small counts, are as likely as arbitrary bits.
inline Bits draw_integer(std::mt19937_64& random) {
  const Bits bits = random();
  switch (random() % 4) {
    case 0:
      return bits % 70;
    case 1:
      return (Bits{1} << (bits % 64)) - (random() % 2);
    case 2:
      return -(Bits{1} << (bits % 64));
    default:
      return bits;
  }
}

template <class T>
Bits draw_real(std::mt19937_64& random) {
  return bits_of(std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random),
                            static_cast<int>(random() % 40) - 4));
}

inline std::vector<Row> execute(const std::string& code, bool is_wide, std::vector<Row> rows) {
  Memory memory;
  Program program(
      replace_all(kHarness, "CODE",
                  code + (is_wide ? "; st.global.u64 [row+24], d" : "; st.global.u32 [row+24], D")),
      memory);
  const std::size_t bytes = rows.size() * sizeof(Row);
  Address table = memory.allocate(bytes);
  std::memcpy(memory.find(table, bytes), rows.data(), bytes);
  const void* const argument = &table;
  launch(program.kernel("test"), {.block = {static_cast<unsigned>(rows.size()), 1, 1}}, &argument,
         memory, {}, nullptr);
  std::memcpy(rows.data(), memory.find(table, bytes), bytes);
  return rows;
}

template <class T, class Definition>
void expect(const std::string& code, Definition definition) {
  using Result = decltype(definition(T{}, T{}, T{}));
  std::mt19937_64 random(7);
  const auto draw = [&] {
    if constexpr (std::is_floating_point_v<T>) return draw_real<T>(random);
    return draw_integer(random);
  };
  std::vector<Row> rows(kThreads);
  for (Row& row : rows) row = {draw(), draw(), draw(), 0};
  for (const Row& row : execute(code, sizeof(Result) == 8, rows)) {
    ASSERT_EQ(value_of<Result>(row.result),
              definition(value_of<T>(row.a), value_of<T>(row.b), value_of<T>(row.c)))
        << fmt::format("{} on {:#x}, {:#x}, {:#x}", code, row.a, row.b, row.c);
  }
}

inline uint32_t on_words(const std::string& code, uint32_t a, uint32_t b = 0, uint32_t c = 0) {
  return static_cast<uint32_t>(execute(code, false, {{a, b, c, 0}}).front().result);
}

}  // namespace clinic::simulator::single_instruction
