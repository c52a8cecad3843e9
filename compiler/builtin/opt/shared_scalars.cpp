// Keeps the scalars of shared memory in registers, if the workgroup is a single wave. It is promotion to SSA variables,
// with a broadcast wherever lanes that may have stored meet lanes that did not.
//
//   if (id == 0) store_shared 8, a      ->     if (id == 0) x = read_first a
//   y = load_shared 8                          x = read_lane x, a lane that took the arm;  y = x
//
// So the active lanes always agree on the variable, and what is computed from it can be scalar. A place is left in
// memory if a computed address may reach it. So is one that is stored in a loop which lanes leave at different times,
// since nothing then says whose value is the latest.
#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/opt/analysis.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

constexpr size_t most_shared_cells = 24;  // Each holds an SGPR through much of the shader.

bool accesses_shared(const ir::Instr& instr) { return instr.op >= Op::LoadShared && instr.op <= Op::AtomicShared; }

struct SharedBytes {
  uint64_t begin, end;
  auto operator<=>(const SharedBytes&) const = default;
};

ir::Type accessed_type(const ir::Shader& shader, Value access) {
  return shader[access].op == Op::LoadShared ? shader[access].type : shader[shader.operand(access, 1)].type;
}

// A computed address is a sum of indices, and none of those is negative.
SharedBytes reach_of(const ir::Shader& shader, Value access) {
  const Value address = shader.operand(access, 0);
  const uint64_t last = shader[access].imm + ir::largest_value(shader, address);
  return {shader[address].op == Op::Const ? last : shader[access].imm, last + accessed_type(shader, access).bytes()};
}

// A cell is a byte, a word or a dword. Every access that touches one covers it whole.
class CellFinder {
 public:
  CellFinder(const ir::Shader& shader, const std::vector<Spread>& spread) {
    unsigned ragged_loops = 0;
    for (Value value = 0; value < shader.size(); ++value) {
      const ir::Instr& instr = shader[value];
      if (instr.op == Op::Loop) ragged_loops += spread[instr.imm] == Spread::Divergent;
      if (instr.op == Op::EndLoop) ragged_loops -= spread[value] == Spread::Divergent;
      if (!accesses_shared(instr)) continue;
      const bool is_plain = instr.op == Op::LoadShared || (instr.op == Op::StoreShared && ragged_loops == 0);
      const SharedBytes bytes = reach_of(shader, value);
      if (is_plain && instr.flags == 0 && shader[shader.operand(value, 0)].op == Op::Const)
        fixed_.push_back(bytes);
      else
        others_.push_back(bytes);
    }
  }

  // By address. An access is promoted whole or not at all, so the accesses that overlap are judged together.
  std::map<uint64_t, ir::Type> run() {
    std::ranges::sort(fixed_);
    std::map<uint64_t, ir::Type> cells;
    for (size_t next = 0; next < fixed_.size() && judged_++ < most_groups;) {
      SharedBytes group = fixed_[next];
      uint64_t borders = 4;
      for (; next < fixed_.size() && fixed_[next].begin < group.end; ++next) {
        borders |= fixed_[next].begin | fixed_[next].end;
        group.end = std::max(group.end, fixed_[next].end);
      }
      const unsigned size = 1U << std::countr_zero(borders);
      const uint64_t count = (group.end - group.begin) / size;
      const auto overlaps = [&](SharedBytes other) { return other.begin < group.end && group.begin < other.end; };
      if (cells.size() + count > most_shared_cells || std::ranges::any_of(others_, overlaps)) continue;
      for (uint64_t address = group.begin; address < group.end; address += size) cells[address] = ir::scalar(8 * size);
    }
    return cells;
  }

 private:
  static constexpr size_t most_groups = 256;  // Keeps the time linear.

  std::vector<SharedBytes> fixed_, others_;
  size_t judged_ = 0;
};

class SharedPromoter : public ir::Rewriter {
 public:
  SharedPromoter(const ir::Shader& shader, const std::vector<Spread>& spread, const std::map<uint64_t, ir::Type>& cells)
      : Rewriter(shader), spread_(spread) {
    out.variables.clear();
    for (const auto& [address, type] : cells) b.set(variables_[address] = b.add_variable(type), b.constant(type, 0));
  }

 private:
  Value rewrite(Value old) override {
    if (!accesses_shared(in[old])) return copy(old);
    const auto cell = variables_.find(reach_of(in, old).begin);
    if (cell == variables_.end()) return copy(old);
    const ir::Type type = accessed_type(in, old), element = ir::scalar(type.bits);
    uint32_t variable = cell->second;
    std::vector<Value> parts;
    for (uint32_t i = 0; i < type.count; ++i) {
      if (in[old].op == Op::LoadShared)
        parts.push_back(read_cells(variable, element));
      else
        write_cells(variable, b.extract(operand(old, 1), i));
    }
    return parts.empty() ? no_value : b.vec(parts);
  }

  // These two move `variable` past the cells that they touch.
  Value read_cells(uint32_t& variable, ir::Type type) {
    Value whole = b.constant(type, 0);
    for (unsigned bit = 0; bit < type.bits; bit += out.variables[variable++].bits)
      whole = b.alu(Op::Or, whole, b.alu(Op::Shl, b.convert(Op::U2U, type, b.get(variable)), b.u32(bit)));
    return whole;
  }

  void write_cells(uint32_t& variable, Value data) {
    if (!b[data].is_leaf()) data = b.alu(Op::ReadFirst, data);
    for (unsigned bit = 0; bit < b.type(data).bits; bit += out.variables[variable++].bits) {
      b.set(variable, b.convert(Op::U2U, out.variables[variable], b.alu(Op::UShr, data, b.u32(bit))));
      stored_ |= 1U << variable;
    }
  }

  std::vector<Value> rewrite_arm(Value marker, Value opener) override {
    const uint32_t before = std::exchange(stored_, 0);
    std::vector<Value> values = Rewriter::rewrite_arm(marker, opener);
    stored_in_arms_.back()[opener != marker] = stored_;
    stored_ |= before;
    return values;
  }

  // The first of the lanes where it holds, or of all that are active if there is none.
  Value first_lane_with(Value condition) {
    const ir::Type mask = ir::scalar(in.info.target.wave_size);
    const Value lanes = b.convert(Op::U2U, mask, b.alu(Op::Ballot, condition));
    const Value active = b.convert(Op::U2U, mask, b.alu(Op::Ballot, b.boolean(true)));
    return b.alu(Op::FindLsb, b.select(b.alu(Op::INe, lanes, b.constant(mask, 0)), lanes, active));
  }

  void rewrite_if(Value marker) override {
    const bool diverges = spread_[marker] == Spread::Divergent;
    std::vector<Value> before;
    for (uint32_t variable = 0; diverges && variable < variables_.size(); ++variable) before.push_back(b.get(variable));
    stored_in_arms_.emplace_back();
    Rewriter::rewrite_if(marker);
    const auto [in_first, in_second] = stored_in_arms_.back();
    stored_in_arms_.pop_back();
    std::array<Value, 2> lane_of_arm = {no_value, no_value};
    for (uint32_t variable = 0; variable < before.size(); ++variable) {
      const bool first = (in_first >> variable & 1) != 0, second = (in_second >> variable & 1) != 0;
      if (!first && !second) continue;
      const Value merged = b.get(variable), condition = operand(marker, 0);
      if (first != second && lane_of_arm[second] == no_value)
        lane_of_arm[second] = first_lane_with(second ? b.alu(Op::Not, condition) : condition);
      const Value lane =
          first != second ? lane_of_arm[second] : first_lane_with(b.alu(Op::INe, merged, before[variable]));
      b.set(variable, b.alu(Op::ReadLane, merged, lane));
    }
  }

  const std::vector<Spread>& spread_;
  std::map<uint64_t, uint32_t> variables_;  // By address, and numbered in that order.
  uint32_t stored_ = 0;                     // A bit for each variable that the arm being written has set.
  std::vector<std::array<uint32_t, 2>> stored_in_arms_;
};

}  // namespace

void promote_shared_scalars(ir::Shader& shader) {
  const ShaderInfo& info = shader.info;
  if (info.stage != Stage::Compute || info.workgroup_invocations() > info.target.wave_size ||
      !contains(shader, Op::LoadShared)) {
    return;
  }
  const std::vector<Spread> spread = find_spread(shader);
  const std::map<uint64_t, ir::Type> cells = CellFinder(shader, spread).run();
  if (cells.empty()) return;
  shader = SharedPromoter(shader, spread, cells).run();
  ir::build_ssa(shader);
  if (std::ranges::none_of(shader.instrs, accesses_shared)) shader.info.shared_bytes = 0;
}

}  // namespace fossilstat::builtin::opt
