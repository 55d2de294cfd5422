// Loads, stores, atomics, texture fetches and the conversion of addresses.

#include <algorithm>
#include <cstring>
#include <functional>

#include "simulator/access.h"
#include "simulator/lanewise.h"
#include "simulator/scopes.h"

namespace clinic::simulator {
namespace {

constexpr unsigned kWidestVector = 4;

template <class T>
Bits element_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return bits_of(value);
}

template <class T>
void load(Warp& warp, const Op& op, Mask lanes) {
  const Request request(warp, op, lanes, Use::read);
  for_lanes(lanes, [&](unsigned lane) {
    const std::byte* place = request.read(lane);
    for (std::size_t part = 0; part < op.bytes / sizeof(T); ++part)
      warp[op.out[part]][lane] = element_at<T>(place + (part * sizeof(T)));
  });
}

/// From a kernel's parameter or a constant that is named outright, and so the same in every lane.
template <class T>
void load_once(Warp& warp, const Op& op, Mask lanes) {
  const std::byte* place =
      locate(warp, op, first_lane(lanes), warp[op.in[0]][0] + op.offset, op.bytes, Use::read);
  for (std::size_t part = 0; part < op.bytes / sizeof(T); ++part) {
    const Bits value = element_at<T>(place + (part * sizeof(T)));
    Lanes& out = warp[op.out[part]];
    for_lanes(lanes, [&](unsigned lane) { out[lane] = value; });
  }
}

template <class T>
void store(Warp& warp, const Op& op, Mask lanes) {
  const Request request(warp, op, lanes, Use::write);
  for_lanes(lanes, [&](unsigned lane) {
    std::array<T, kWidestVector> values{};
    for (std::size_t part = 0; part < op.bytes / sizeof(T); ++part)
      values[part] = static_cast<T>(warp[op.in[part + 1]][lane]);
    request.write(lane, values.data());
  });
}

void release_lanes(Warp& warp, const Op&, Mask lanes) {
  warp.block->races.release(warp.index, lanes);
}

template <class Choose>
Handler for_element(const Instruction& instruction, Type type, Choose choose) {
  if (type.is_real()) type.kind = Type::Kind::bits;
  return for_any_integer(instruction, type, choose);
}

Space take_space(Instruction& instruction) {
  if (instruction.take("shared::cta")) return Space::shared;
  const auto space = instruction.take_one({"global", "const", "shared", "local", "param"});
  return space ? static_cast<Space>(*space + 1) : Space::generic;
}

/// The part that loads, stores and atomics have in common.
Op access_of(Instruction& instruction, Type type, std::size_t address) {
  Op op;
  op.space = take_space(instruction);
  op.bytes = type.bytes << instruction.take_one({"v1", "v2", "v4"}).value_or(0);
  const auto order = instruction.take_one({"volatile", "relaxed", "acquire", "release", "acq_rel"});
  op.polls = order.has_value();
  if (order > 2) instruction.emit(release_lanes, 0, {});
  instruction.take_one({"cta", "gpu", "sys"});
  instruction.take_one({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "weak"});
  instruction.take("nc");
  instruction.ignore({"L1::", "L2::"});
  instruction.address(address, op);
  if (op.bytes < 4 && (op.space == Space::shared || op.space == Space::generic))
    instruction.kernel().has_narrow_shared_access = true;
  return op;
}

void decode_load(Instruction& instruction) {
  const Type type = instruction.take_type();
  Op op = access_of(instruction, type, 1);
  for (unsigned part = 0; part < op.bytes / type.bytes; ++part)
    op.out.at(part) = instruction.out(0, part);
  const bool is_uniform =
      (op.space == Space::parameter || op.space == Space::constant) &&
      window_of(instruction.scopes().value_of(op.in[0]).value_or(0)) == kGlobalWindow;
  op.handler = for_element(instruction, type,
                           [&]<class T>(T) { return is_uniform ? load_once<T> : load<T>; });
  instruction.emit(op);
}

void decode_store(Instruction& instruction) {
  const Type type = instruction.take_type();
  Op op = access_of(instruction, type, 0);
  op.polls = false;
  for (unsigned part = 0; part < op.bytes / type.bytes; ++part)
    op.in.at(part + 1) = instruction.in(1, type, part);
  op.handler =
      for_element(instruction, type, []<class T>(T) { return store<std::make_unsigned_t<T>>; });
  instruction.emit(op);
}

/// Lane by lane, with `Change(old, first operand, second operand)`.
template <class T, class Change>
void update(Warp& warp, const Op& op, Mask lanes) {
  const Request request(warp, op, lanes, Use::atomic);
  for_lanes(lanes, [&](unsigned lane) {
    const Bits old = element_at<T>(request.read(lane));
    const auto changed = static_cast<T>(Change()(
        value_of<T>(old), value_of<T>(warp[op.in[1]][lane]), value_of<T>(warp[op.in[2]][lane])));
    request.write(lane, &changed);
    warp[op.out[0]][lane] = old;
  });
}

template <class T, class Change>
Handler updating(Change) {
  return update<T, Change>;
}

template <class T>
Handler integer_update(std::size_t kind) {
  return std::array{updating<T>([](T old, T a, T) { return bits_of(old) + bits_of(a); }),
                    updating<T>([](T, T a, T) { return a; }),
                    updating<T>([](T old, T a, T b) { return old == a ? b : old; }),
                    updating<T>([](T old, T a, T) { return old < a ? old : a; }),
                    updating<T>([](T old, T a, T) { return old < a ? a : old; }),
                    updating<T>([](T old, T a, T) { return old & a; }),
                    updating<T>([](T old, T a, T) { return old | a; }),
                    updating<T>([](T old, T a, T) { return old ^ a; }),
                    updating<T>([](T old, T a, T) { return old >= a ? 0 : bits_of(old) + 1; }),
                    updating<T>([](T old, T a, T) {
                      return old == 0 || old > a ? bits_of(a) : bits_of(old) - 1;
                    })}
      .at(kind);
}

void decode_atomic(Instruction& instruction) {
  const bool has_result = instruction.opcode() == "atom";
  const std::size_t address = has_result ? 1 : 0;
  const Type type = instruction.take_type();
  const auto kind =
      instruction.take_one({"add", "exch", "cas", "min", "max", "and", "or", "xor", "inc", "dec"});
  Op op = access_of(instruction, type, address);
  if (!kind || op.bytes != type.bytes || type == kHalf || (type.is_real() && kind != 0))
    instruction.refuse();
  op.handler =
      type.is_real()
          ? for_real(type,
                     []<class T>(T) { return updating<T>([](T old, T a, T) { return old + a; }); })
          : for_integer(instruction, type, [&]<class T>(T) { return integer_update<T>(*kind); });
  op.polls = has_result;
  op.out[0] = has_result ? instruction.out() : instruction.temporary();
  op.in[1] = instruction.in(address + 1, type);
  if (kind == 2) op.in[2] = instruction.in(address + 2, type);
  if (kind == 1 || kind == 2) instruction.emit(release_lanes, 0, {});
  instruction.emit(op);
}

void decode_fence(Instruction& instruction) {
  instruction.take_one({"sc", "acq_rel", "acquire", "release"});
  instruction.take_one({"cta", "gl", "gpu", "sys"});
  instruction.emit(release_lanes, 0, {});
}

Bits channel_at(const Texture& texture, const std::byte* place) {
  Bits bits = 0;
  std::memcpy(&bits, place, texture.channel_bytes);
  const unsigned spare = 64 - (8 * texture.channel_bytes);
  const bool is_signed = texture.is_signed;
  const auto value = is_signed ? static_cast<std::int64_t>(bits << spare) >> spare
                               : static_cast<std::int64_t>(bits);
  if (!texture.is_normalised) return bits_of(value);
  const auto largest = static_cast<float>(~Bits{0} >> (spare + (is_signed ? 1 : 0)));
  return bits_of(std::max(static_cast<float>(value) / largest, -1.0F));
}

void fetch(Warp& warp, const Op& op, Mask lanes) {
  const auto& textures = warp.block->grid->memory->textures;
  for_lanes(lanes, [&](unsigned lane) {
    const auto found = textures.find(warp[op.in[0]][lane]);
    if (found == textures.end())
      warp.fail(op, lane, Cause::bad_access, "a kernel fetched from a texture that does not exist");
    const Texture& texture = found->second;
    const unsigned bytes = texture.channels * texture.channel_bytes;
    const std::size_t offset =
        std::size_t{static_cast<std::uint32_t>(warp[op.in[1]][lane])} * bytes;
    // A fetch outside the texture gives 0.
    const std::byte* place =
        offset + bytes <= texture.bytes
            ? locate(warp, op, lane, texture.address + offset, bytes, Use::read)
            : nullptr;
    for (std::size_t channel = 0; channel < kWidestVector; ++channel) {
      warp[op.out[channel]][lane] =
          place != nullptr && channel < texture.channels
              ? channel_at(texture, place + (channel * texture.channel_bytes))
              : 0;
    }
  });
}

void decode_fetch(Instruction& instruction) {
  if (!instruction.take("1d") || !instruction.take("v4") || instruction.take_type().bytes != 4 ||
      instruction.take_type().is_real())
    instruction.refuse();
  Op op{.handler = fetch, .in = {instruction.in(1), instruction.in(1, kWord, 1)}};
  for (unsigned part = 0; part < kWidestVector; ++part) op.out.at(part) = instruction.out(0, part);
  instruction.emit(op);
}

Address window_for(Space space) {
  if (space == Space::shared) return kSharedWindow;
  return space == Space::local ? kLocalWindow : 0;
}

void convert_address(Instruction& instruction) {
  if (instruction.take_type().bytes != 8) instruction.refuse();
  const Address window = window_for(take_space(instruction));
  instruction.emit(
      lanewise<Bits, Bits>(std::plus()), instruction.out(),
      {instruction.in(1), instruction.constant(instruction.take("to") ? -window : window)});
}

void test_space(Instruction& instruction) {
  const Space space = take_space(instruction);
  if (space != Space::global && window_for(space) == 0) instruction.refuse();
  const auto lies_in = [](Address address, Address window) {
    return window == 0 ? address < kSharedWindow : window_of(address) == window;
  };
  instruction.emit(lanewise<Bits, Bits>(lies_in), instruction.out(),
                   {instruction.in(1), instruction.constant(window_for(space))});
}

}  // namespace

const Decoders& memory_decoders() {
  static const Decoders decoders{{"ld", decode_load},
                                 {"ldu", decode_load},
                                 {"st", decode_store},
                                 {"atom", decode_atomic},
                                 {"red", decode_atomic},
                                 {"membar", decode_fence},
                                 {"fence", decode_fence},
                                 {"tex", decode_fetch},
                                 {"cvta", convert_address},
                                 {"isspacep", test_space},
                                 {"prefetch", [](Instruction& hint) { hint.ignore({""}); }}};
  return decoders;
}

}  // namespace clinic::simulator
