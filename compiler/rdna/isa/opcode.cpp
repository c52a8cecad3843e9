#include "compiler/rdna/isa/opcode.h"

#include <algorithm>
#include <unordered_map>

namespace fossilstat::rdna::isa {
namespace {

using Table = std::array<OpInfo, op_count>;

constexpr uint32_t implied_flags(const OpInfo& op) {
  if (op.format < Format::Vop1) return 0;
  uint32_t flags = op.has(flag::ignores_exec) ? 0 : flag::reads_exec;
  if (op.result == Type::Mask) flags |= flag::scalar_result;
  if (op.format > Format::Vop3p || op.has(flag::short_only | flag::reads_m0)) return flags;
  if (is_float(op.result)) flags |= flag::clamp;
  if (is_float(op.result) && op.format != Format::Vop3p && !op.has(flag::op_sel)) flags |= flag::omod;
  if (op.format == Format::Vop3p) flags |= flag::op_sel;
  const bool narrow = bytes(op.sources[0]) <= 4 && (bytes(op.result) <= 4 || op.result == Type::Mask);
  if (op.format <= Format::Vopc && narrow) {
    if (!op.has(flag::tied) && op.result != Type::PackedF16) flags |= flag::sdwa;
    if (op.format != Format::Vopc && op.result != Type::PackedF16) flags |= flag::dpp;
  }
  return flags;
}

constexpr OpInfo row(std::string_view name, Format format, uint16_t code, Cost cost, uint32_t flags, uint8_t condition,
                     Type result, Type a = Type::None, Type b = Type::None, Type c = Type::None, Type d = Type::None) {
  OpInfo op{name, format, code, cost, flags, condition, result, {a, b, c, d}, 0, Op::none, Op::none, Op::none};
  for (uint8_t i = 0; i < 4; ++i)
    if (op.sources[i] != Type::None) op.source_count = i + 1;
  op.flags |= implied_flags(op);
  return op;
}

// The comparisons of one type lie together in the table, so a relative is never far away.
constexpr Op relative(const Table& table, unsigned of, unsigned condition) {
  constexpr unsigned reach = 28;
  const OpInfo& op = table[of];
  for (unsigned i = of - reach; i < std::min(of + reach, op_count); ++i) {
    const OpInfo& other = table[i];
    if (other.condition == condition && other.format == op.format && other.sources[0] == op.sources[0] &&
        other.has(flag::writes_exec) == op.has(flag::writes_exec))
      return static_cast<Op>(i);
  }
  return Op::none;
}

constexpr void link_relatives(Table& table) {
  for (unsigned i = 0; i < op_count; ++i) {
    OpInfo& op = table[i];
    if (op.has(flag::commutative)) op.swapped = static_cast<Op>(i);
    if (op.format == Format::Vopc) op.cmpx = static_cast<Op>(op.has(flag::writes_exec) ? i : i + 1);
    if (op.condition == 0) continue;
    const unsigned mirrored = (op.condition & (relation::equal | relation::unordered)) |
                              (op.condition & relation::less) << 2 | (op.condition & relation::greater) >> 2;
    op.inverse = relative(table, i, op.condition ^ (is_float(op.sources[0]) ? 15U : 7U));
    if (op.format != Format::Sopk) op.swapped = relative(table, i, mirrored);
    if (op.swapped == static_cast<Op>(i)) op.flags |= flag::commutative;
  }
  const auto link = [&](Op OpInfo::*member, Op a, Op b) {
    table[static_cast<unsigned>(a)].*member = b;
    table[static_cast<unsigned>(b)].*member = a;
  };
  link(&OpInfo::swapped, Op::v_sub_f32, Op::v_subrev_f32);
  link(&OpInfo::swapped, Op::v_sub_f16, Op::v_subrev_f16);
  link(&OpInfo::swapped, Op::v_sub_nc_u32, Op::v_subrev_nc_u32);
  link(&OpInfo::swapped, Op::v_sub_co_u32, Op::v_subrev_co_u32);
  link(&OpInfo::swapped, Op::v_sub_co_ci_u32, Op::v_subrev_co_ci_u32);
  link(&OpInfo::inverse, Op::s_bitcmp0_b32, Op::s_bitcmp1_b32);
  link(&OpInfo::inverse, Op::s_bitcmp0_b64, Op::s_bitcmp1_b64);
  link(&OpInfo::inverse, Op::s_cbranch_scc0, Op::s_cbranch_scc1);
  link(&OpInfo::inverse, Op::s_cbranch_vccz, Op::s_cbranch_vccnz);
  link(&OpInfo::inverse, Op::s_cbranch_execz, Op::s_cbranch_execnz);
}

constexpr Table make_table() {
  using namespace flag;
  using enum Type;
  Table table = {
#define OP(name, format, code, cost, flags, ...) row(#name, Format::format, code, Cost::cost, flags, 0, __VA_ARGS__),
#define COMPARE(name, format, code, cost, ...) row(#name, Format::format, code, Cost::cost, __VA_ARGS__),
#include "compiler/rdna/isa/opcodes.def"
  };
  link_relatives(table);
  return table;
}

constexpr unsigned code_key(Format format, unsigned code) { return static_cast<unsigned>(format) << 16 | code; }

}  // namespace

constinit const Table op_table = make_table();

std::optional<Op> find_op(std::string_view name) {
  const auto* found = std::ranges::find(op_table, name, &OpInfo::name);
  if (found == op_table.end()) return std::nullopt;
  return static_cast<Op>(found - op_table.begin());
}

std::optional<Op> find_op(Format format, unsigned code) {
  static const auto by_code = [] {
    std::unordered_map<unsigned, Op> map;
    for (unsigned i = 0; i < op_count; ++i) map.emplace(code_key(op_table[i].format, op_table[i].code), Op(i));
    return map;
  }();
  const auto found = by_code.find(code_key(format, code));
  if (found == by_code.end()) return std::nullopt;
  return found->second;
}

Op find_comparison(Format format, Type type, uint8_t condition) {
  const auto key = [](Format f, Type t, unsigned c) { return code_key(f, static_cast<unsigned>(t) << 4 | c); };
  static const auto by_condition = [&] {
    std::unordered_map<unsigned, Op> map;
    for (unsigned i = 0; i < op_count; ++i) {
      const OpInfo& op = op_table[i];
      if (op.condition != 0 && !op.has(flag::writes_exec))
        map.emplace(key(op.format, op.sources[0], op.condition), Op(i));
    }
    return map;
  }();
  const auto found = by_condition.find(key(format, type, condition));
  return found == by_condition.end() ? Op::none : found->second;
}

}  // namespace fossilstat::rdna::isa
