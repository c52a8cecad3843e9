#include <algorithm>

#include "compiler/rdna/emulator/arithmetic.h"

namespace fossilstat::rdna::emulator {

Atomic::Atomic(const isa::OpInfo& op, unsigned width) : width_(width) {
  using enum Kind;
  constexpr std::array<std::pair<std::string_view, Kind>, 9> words = {{{"cmp", CompareAndSwap},
                                                                       {"swap", Swap},
                                                                       {"wrxchg", Swap},
                                                                       {"add", Add},
                                                                       {"sub", Subtract},
                                                                       {"min", Minimum},
                                                                       {"max", Maximum},
                                                                       {"and", And},
                                                                       {"xor", Xor}}};
  const auto named = [&](std::string_view part) { return op.name.find(part) != std::string_view::npos; };
  is_float_ = named("_f");
  is_signed_ = named("_smin") || named("_smax") || named("_i");
  const auto* found = std::ranges::find_if(words, [&](const auto& word) { return named(word.first); });
  if (found != words.end()) kind_ = found->second;
}

uint64_t Atomic::combine(uint64_t old, uint64_t data, uint64_t compare) const {
  const auto real = [&](uint64_t bits) { return width_ == 32 ? as_float(bits) : std::bit_cast<double>(bits); };
  const bool data_is_less = is_float_    ? real(data) < real(old)
                            : is_signed_ ? sign_extend(data, width_) < sign_extend(old, width_)
                                         : data < old;
  switch (kind_) {
    case Kind::CompareAndSwap: return old == compare ? data : old;
    case Kind::Swap: return data;
    case Kind::Add: return is_float_ ? float_bits(real(old) + real(data)) : old + data;
    case Kind::Subtract: return old - data;
    case Kind::Minimum: return data_is_less ? data : old;
    case Kind::Maximum: return data_is_less ? old : data;
    case Kind::And: return old & data;
    case Kind::Xor: return old ^ data;
    default: return old | data;
  }
}

Value Atomic::apply(Value old, Value data, Value compare) const {
  const uint64_t undefined = data.undefined | (kind_ == Kind::Swap ? 0 : old.undefined) |
                             (kind_ == Kind::CompareAndSwap ? compare.undefined : 0);
  return Value{combine(old.bits, data.bits, compare.bits), undefined != 0 ? all_lanes : 0}.field(0, width_);
}

}  // namespace fossilstat::rdna::emulator
