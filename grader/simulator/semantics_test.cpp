// Single instructions on seeded operands, against definitions that are written another way.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "simulator/lanewise.h"
#include "simulator/program.h"
#include "support/text.h"

namespace clinic::simulator {
namespace {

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
Bits draw_integer(std::mt19937_64& random) {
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

std::vector<Row> execute(const std::string& code, bool is_wide, std::vector<Row> rows) {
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

uint32_t on_words(const std::string& code, uint32_t a, uint32_t b = 0) {
  return static_cast<uint32_t>(execute(code, false, {{a, b, 0, 0}}).front().result);
}

/// The word whose bit `i` is `bit(i)`.
template <class Bit>
uint32_t bit_by_bit(Bit bit) {
  uint32_t word = 0;
  for (uint32_t i = 0; i < 32; ++i) word |= (bit(i) ? 1U : 0U) << i;
  return word;
}

bool bit_of(Bits word, Bits index) { return index < 64 && ((word >> index) & 1) != 0; }

TEST(Semantics, OfIntegerArithmetic) {
  expect<uint32_t>("mad.lo.s32 D, A, B, C", [](auto a, auto b, auto c) { return (a * b) + c; });
  expect<int32_t>("mul.wide.s32 d, A, B", [](auto a, auto b, auto) { return int64_t{a} * b; });
  expect<int32_t>("mul.hi.s32 D, A, B", [](auto a, auto b, auto) {
    return static_cast<int32_t>((int64_t{a} * b) >> 32);
  });
  expect<Bits>("mul.hi.u64 d, a, b", [](Bits a, Bits b, Bits) {
    const Bits middle =
        ((a >> 32) * (b & 0xffffffff)) + (((a & 0xffffffff) * (b & 0xffffffff)) >> 32);
    return ((a >> 32) * (b >> 32)) + (middle >> 32) +
           (((middle & 0xffffffff) + ((a & 0xffffffff) * (b >> 32))) >> 32);
  });
  expect<int32_t>("div.s32 D, A, B", [](int64_t a, int64_t b, auto) {
    return static_cast<int32_t>(b == 0 ? -1 : a / b);
  });
  expect<int32_t>("rem.s32 D, A, B", [](int64_t a, int64_t b, auto) {
    return static_cast<int32_t>(b == 0 ? -1 : a % b);
  });
  expect<Bits>("or.b64 b, b, 1; div.u64 d, a, b; rem.u64 c, a, b; mad.lo.u64 d, d, b, c",
               [](Bits a, Bits, Bits) { return a; });
  expect<int32_t>("min.s32 D, A, B; max.s32 D, D, C",
                  [](auto a, auto b, auto c) { return std::max(std::min(a, b), c); });
  expect<int32_t>("sad.s32 D, A, B, C", [](int64_t a, int64_t b, int64_t c) {
    return static_cast<int32_t>(std::abs(a - b) + c);
  });
  expect<int32_t>("abs.s32 D, A",
                  [](int64_t a, auto, auto) { return static_cast<int32_t>(std::abs(a)); });
  expect<uint32_t>("dp4a.s32.u32 D, A, B, C", [](uint32_t a, uint32_t b, uint32_t c) {
    const auto left = std::bit_cast<std::array<std::int8_t, 4>>(a);
    const auto right = std::bit_cast<std::array<std::uint8_t, 4>>(b);
    return c +
           static_cast<uint32_t>(std::inner_product(left.begin(), left.end(), right.begin(), 0));
  });
}

TEST(Semantics, CarriesMakeAWideSumOfTwoNarrowOnes) {
  const std::string split = "mov.b64 {A, C}, a; mov.b64 {B, high}, b; ";
  expect<Bits>(split + "add.cc.u32 A, A, B; addc.u32 C, C, high; mov.b64 d, {A, C}",
               [](Bits a, Bits b, Bits) { return a + b; });
  expect<Bits>(split + "sub.cc.u32 A, A, B; subc.u32 C, C, high; mov.b64 d, {A, C}",
               [](Bits a, Bits b, Bits) { return a - b; });
  expect<uint32_t>("mad.lo.cc.u32 D, A, B, C; madc.hi.u32 C, A, B, 0; mov.b64 d, {D, C}",
                   [](Bits a, Bits b, Bits c) { return (a * b) + c; });
}

TEST(Semantics, OfShiftsAndFields) {
  using Word = uint32_t;
  expect<Word>("shl.b32 D, A, B", [](Word a, Word by, Word) {
    return bit_by_bit([&](Word i) { return i >= by && bit_of(a, i - by); });
  });
  expect<Word>("shr.u32 D, A, B", [](Word a, Bits by, Word) {
    return bit_by_bit([&](Word i) { return bit_of(a, i + by); });
  });
  expect<Word>("shr.s32 D, A, B", [](Word a, Bits by, Word) {
    return bit_by_bit([&](Word i) { return bit_of(a, std::min<Bits>(i + by, 31)); });
  });
  expect<Word>("shf.l.wrap.b32 D, A, A, B",
               [](Word a, Word by, Word) { return std::rotl(a, static_cast<int>(by % 32)); });
  expect<Word>("shf.r.clamp.b32 D, A, B, C", [](Word low, Bits high, Word by) {
    return bit_by_bit([&](Word i) { return bit_of((high << 32) | low, i + std::min(by, 32U)); });
  });
  expect<Word>("bfe.s32 D, A, B, C", [](Word a, Word start, Word length) {
    return bit_by_bit([&](Word i) {
      return length % 256 > 0 &&
             bit_of(a, std::min((start % 256) + std::min(i, (length % 256) - 1), 31U));
    });
  });
  expect<Word>("bfe.u32 D, A, B, C", [](Word a, Word start, Word length) {
    return bit_by_bit([&](Word i) { return i < length % 256 && bit_of(a, (start % 256) + i); });
  });
  expect<Word>("bfi.b32 D, A, B, C, 5", [](Word field, Word into, Word start) {
    return bit_by_bit([&](Word i) {
      return i - (start % 256) < 5 ? bit_of(field, i - (start % 256)) : bit_of(into, i);
    });
  });
  expect<Word>("brev.b32 D, A", [](Word a, Word, Word) {
    return bit_by_bit([&](Word i) { return bit_of(a, 31 - i); });
  });
  expect<Word>("bfind.u32 D, A; clz.b32 B, A; add.u32 D, D, B",
               [](Word, Word, Word) { return 31; });
  expect<Word>("lop3.b32 D, A, B, C, 0xca",
               [](Word a, Word b, Word c) { return (a & b) | (~a & c); });
  expect<Word>("prmt.b32 D, A, B, C", [](Word low, Bits high, Word choice) {
    return bit_by_bit([&](Word i) {
      const Word nibble = choice >> (i / 8 * 4);
      return bit_of((high << 32) | low, (nibble % 8 * 8) + (bit_of(nibble, 3) ? 7 : i % 8));
    });
  });
}

TEST(Semantics, OfComparisonsAndConversions) {
  expect<Bits>(
      "setp.lt.s64 p, a, b; setp.hs.and.u32 p|q, A, C, !p; selp.u32 D, 1, 0, p; @q add.u32 D, D, 2",
      [](Bits a, Bits b, Bits c) {
        if (static_cast<int64_t>(a) < static_cast<int64_t>(b)) return 0;
        return static_cast<uint32_t>(a) >= static_cast<uint32_t>(c) ? 1 : 2;
      });
  expect<Bits>("cvt.s32.s8 A, A; cvt.u64.u32 d, A",
               [](Bits a, Bits, Bits) { return (((a & 0xff) ^ 0x80) - 0x80) & 0xffffffff; });
  expect<int32_t>("cvt.sat.u8.s32 D, A",
                  [](int32_t a, auto, auto) { return std::clamp(a, 0, 255); });
  expect<int64_t>("cvt.rn.f32.s64 D, a",
                  [](int64_t a, auto, auto) { return static_cast<float>(a); });
  expect<float>("cvt.rmi.s32.f32 D, A", [](double a, auto, auto) {
    return static_cast<int32_t>(std::clamp(std::floor(a), -0x1p31, 0x1p31 - 1));
  });
  EXPECT_EQ(on_words("cvt.rni.s32.f32 D, 2.5", 0), 2U);
  EXPECT_EQ(on_words("cvt.rzi.s32.f32 D, 0f7FC00000", 0), 0U);
  EXPECT_EQ(on_words("set.ltu.u32.f32 D, 0f7FC00000, 1.0", 0), ~0U);
  EXPECT_EQ(on_words("set.ne.u32.f32 D, 0f7FC00000, 1.0", 0), 0U);
  EXPECT_EQ(on_words("cvt.rn.f16.f32 A, 2049.0; add.f16 A, A, A; cvt.f32.f16 D, A", 0),
            bits_of(4096.0F));
}

TEST(Semantics, AFusedMultiplyAddRoundsOnce) {
  // It then gives exactly what rounding the product lost.
  expect<float>("mul.rn.f32 C, A, B; neg.f32 C, C; fma.rn.f32 D, A, B, C",
                [](double a, double b, auto) {
                  return static_cast<float>((a * b) - static_cast<float>(a * b));
                });
  const Bits nearly_one = bits_of(1 + 0x1p-52);
  EXPECT_EQ(execute("fma.rn.f64 d, a, a, c", true, {{nearly_one, 0, bits_of(-1 - 0x1p-51), 0}})
                .front()
                .result,
            bits_of(0x1p-104));
}

TEST(Semantics, OfRoundingAndOtherModifiers) {
  expect<float>("mul.rm.f32 D, A, B", [](double a, double b, auto) {
    const auto nearest = static_cast<float>(a * b);
    return nearest > a * b ? std::nextafter(nearest, -INFINITY) : nearest;
  });
  expect<double>("cvt.rz.f32.f64 D, a", [](double a, auto, auto) {
    return static_cast<float>(value_of<double>(bits_of(a) >> 29 << 29));
  });
  expect<double>("div.rn.f64 d, a, b", [](auto a, auto b, auto) { return a / b; });
  EXPECT_EQ(on_words("add.f32 D, A, B", 1, 1), 2U);
  EXPECT_EQ(on_words("add.ftz.f32 D, A, B", 1, 1), 0U);
  EXPECT_EQ(on_words("add.sat.f32 D, 0.75, 0.75", 0), bits_of(1.0F));
  EXPECT_EQ(on_words("min.f32 D, 0f7FC00000, -2.0", 0), bits_of(-2.0F));
  EXPECT_EQ(on_words("min.f32 D, 0.0, -0.0", 0), bits_of(-0.0F));
}

TEST(Semantics, AnythingUnknownIsNamedOnlyIfItIsReached) {
  for (const char* code : {"add.sat.s32 D, A, B", "prmt.b32.rc8 D, A, B, C", "add.f16x2 D, A, B",
                           "bar.sync 1, 32", "wmma.mma.sync D, A"}) {
    const std::string name = split(code, ' ').front();
    EXPECT_THAT([&] { on_words(code, 0); }, testing::ThrowsMessage<DeviceError>(testing::HasSubstr(
                                                "does not support the instruction " + name)));
    EXPECT_EQ(on_words(fmt::format("mov.u32 D, 5; setp.eq.u32 p, A, 1; @p {}", code), 0), 5U);
  }
}

}  // namespace
}  // namespace clinic::simulator
