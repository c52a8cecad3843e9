#pragma once

#include <bitset>

#include "compiler/builtin/lower/front_ops.h"

// Varyings that pass through memory: which slots a stage touches, and where those lie in a record.
namespace fossilstat::builtin::lower {

using Slots = std::bitset<slot_count>;

Slots slot_range(uint32_t first, uint32_t end);
uint32_t count_locations(const Slots& slots);

// One of something for vertices, and one for patches or primitives.
template <class Item>
struct ByRate {
  Item vertex, primitive;

  Item& operator[](Rate rate) { return rate == Rate::Vertex ? vertex : primitive; }
  const Item& operator[](Rate rate) const { return rate == Rate::Vertex ? vertex : primitive; }
};
inline constexpr std::array both_rates = {Rate::Vertex, Rate::Primitive};

// A load_varying, load_output or store_varying.
struct VaryingAccess {
  VaryingAccess(const ir::Shader& shader, Value value);

  Rate rate;
  Value index;
  Value offset = no_value;  // absent when `slot` is the one
  uint32_t slot, end;       // those that it may touch
};

struct SlotUse {
  Slots all;
  Slots indexed;  // by an offset that is not constant
  Slots foreign;  // those, and any of a vertex or a primitive other than the invocation's own

  // `wanted`, with the whole of each indexed array that it has a part of, so that an offset can move through it.
  Slots widened(Slots wanted) const;
};
using SlotUses = ByRate<SlotUse>;

// Of the live instructions of that kind.
SlotUses find_slot_uses(const ir::Shader& shader, Op op);

// Removes the stores to slots that are not wanted. For store_output, `wanted` is by stream.
void drop_outputs(ir::Shader& shader, std::span<const Slots> wanted);
void drop_varying_stores(ir::Shader& shader, const ByRate<Slots>& wanted);

// An array of records in LDS or in a ring. A record holds a dword for each of its slots, in order.
struct Records {
  Slots slots;
  uint32_t start = 0;           // in bytes from `base`
  uint32_t stride = 0;          // of one record
  Value base = no_value;        // absent for 0
  Value descriptor = no_value;  // absent in LDS
  uint8_t load_flags = 0;

  // With an odd number of dwords each, so that neighbouring lanes use different banks.
  static Records in_lds(const Slots& slots, uint32_t start = 0);
  static Records packed(const Slots& slots, uint32_t start = 0);

  // `offset` is in slots, or absent.
  Value load(ir::Builder& b, Value index, uint32_t slot, Value offset = no_value) const;
  void store(ir::Builder& b, Value data, Value index, uint32_t slot, Value offset = no_value) const;
};

// A variable for each slot that stays in registers.
class SlotVariables {
 public:
  SlotVariables() { variables_.fill(no_value); }

  Value get(ir::Builder& b, uint32_t slot) { return b.get(variable(b, slot)); }
  void set(ir::Builder& b, uint32_t slot, Value value) { b.set(variable(b, slot), value); }

 private:
  uint32_t variable(ir::Builder& b, uint32_t slot);

  std::array<uint32_t, slot_count> variables_;
};

}  // namespace fossilstat::builtin::lower
