#include "compiler/builtin/ir/ssa.h"

#include <algorithm>

#include "compiler/builtin/ir/rewriter.h"
#include "core/error.h"

namespace fossilstat::builtin::ir {
namespace {

// Nested constructs around many variables need their product in phis, which a small shader can make enormous.
constexpr size_t max_carried_values = 1 << 22;

// One scalar to carry through merges: a variable, a value that is used outside its scope, or a dword of either.
struct Slot {
  Type type;
  Value first_access = no_value;
  Value last_access = 0;
  Value last_read = 0;
  Value last_write = 0;
  // A write that comes before every other access, all of them within its scope. Constructs around it need no phi.
  Value home = 0;
  Value current = no_value;
};

class SsaBuilder : public Rewriter {
 public:
  explicit SsaBuilder(const Shader& shader)
      : Rewriter(shader), scope_ends_(find_scope_ends(shader)), value_slots_(shader.size(), no_slot) {
    out.variables.clear();
    for (const Type type : in.variables) variable_slots_.push_back(add_slots(type));
    find_accesses();
    find_written_slots();
  }

 private:
  static constexpr uint32_t no_slot = UINT32_MAX;
  using Slots = std::vector<uint32_t>;

  struct OpenLoop {
    Slots carried;
    Slots leaving;
  };

  uint32_t add_slots(Type type) {
    slots_.insert(slots_.end(), type.count, Slot{scalar(type.bits)});
    return slots_.size() - type.count;
  }

  void count_carried(size_t values) {
    carried_ += values;
    if (carried_ > max_carried_values) throw CompileError("the shader is too large once its variables are phis");
  }

  void note_access(uint32_t first, Type type, Value at, bool reads) {
    for (Slot& slot : std::span(slots_).subspan(first, type.count)) {
      slot.first_access = std::min(slot.first_access, at);
      slot.last_access = at;
      if (reads) slot.last_read = at;
    }
  }

  void find_accesses() {
    for (Value at = 0; at < in.size(); ++at) {
      const Instr& instr = in[at];
      if (instr.op == Op::Get || instr.op == Op::Set) {
        note_access(variable_slots_[instr.imm], in.variables[instr.imm], at, instr.op == Op::Get);
      }
      for (const Value operand : in.operands(at)) {
        if (at <= scope_ends_[operand]) continue;
        if (value_slots_[operand] == no_slot) value_slots_[operand] = add_slots(in[operand].type);
        note_access(value_slots_[operand], in[operand].type, at, true);
      }
    }
    for (Slot& slot : slots_) {
      const Value first = slot.first_access;
      const bool is_variable = &slot - slots_.data() < variable_slot_count();
      if (first != no_value && is_variable && in[first].op == Op::Set && slot.last_access < scope_ends_[first]) {
        slot.home = first;
      }
    }
  }

  ptrdiff_t variable_slot_count() const {
    return variable_slots_.empty() ? 0 : variable_slots_.back() + in.variables.back().count;
  }

  void find_written_slots() {
    std::vector<std::pair<Value, uint32_t>> open;  // A marker, and its place in written_.
    construct_of_.resize(in.size());
    const auto note_write = [&](uint32_t first, Type type, Value at) {
      for (uint32_t index = first; index < first + type.count; ++index) {
        Slot& slot = slots_[index];
        const Value since = std::max(slot.last_write, slot.home);
        for (auto it = open.rbegin(); it != open.rend() && it->first >= since; ++it) {
          count_carried(1);
          written_[it->second].push_back(index);
        }
        slot.last_write = at;
      }
    };
    for (Value at = 0; at < in.size(); ++at) {
      const Instr& instr = in[at];
      if (instr.op == Op::If || instr.op == Op::Loop) {
        open.emplace_back(at, construct_of_[at] = written_.size());
        written_.emplace_back();
      }
      if (instr.op == Op::EndIf || instr.op == Op::EndLoop) open.pop_back();
      if (instr.op == Op::Set) note_write(variable_slots_[instr.imm], in.variables[instr.imm], at);
      if (value_slots_[at] != no_slot) note_write(value_slots_[at], instr.type, at);
    }
  }

  Value current(uint32_t slot) {
    return slots_[slot].current != no_value ? slots_[slot].current : b.undef(slots_[slot].type);
  }

  Value read(uint32_t first, Type type) {
    if (!type.is_tuple()) return current(first);
    std::vector<Value> elements(type.count);
    for (uint32_t i = 0; i < type.count; ++i) elements[i] = current(first + i);
    return b.vec(elements);
  }

  void write(uint32_t first, Type type, Value value) {
    for (uint32_t i = 0; i < type.count; ++i) slots_[first + i].current = b.extract(value, i);
  }

  void fetch_escaped_operands(Value old) {
    for (const Value operand : in.operands(old)) {
      if (value_slots_[operand] != no_slot && b.reachable())
        map(operand, read(value_slots_[operand], in[operand].type));
    }
  }

  Value rewrite(Value old) override {
    const Instr& instr = in[old];
    fetch_escaped_operands(old);
    if (instr.op == Op::Set) {
      write(variable_slots_[instr.imm], in.variables[instr.imm], operand(old, 0));
      return no_value;
    }
    const Value value = instr.op == Op::Get ? read(variable_slots_[instr.imm], instr.type) : copy(old);
    if (value_slots_[old] != no_slot) write(value_slots_[old], instr.type, value);
    return value;
  }

  Slots read_after(const Slots& written, Value position) const {
    Slots live;
    for (const uint32_t slot : written) {
      const Value read = slots_[slot].last_read;
      if (read > position || (!loops_.empty() && read > outermost_loop_)) live.push_back(slot);
    }
    return live;
  }

  // The values that `edge` already passes, then those of `slots`.
  std::vector<Value> gather(Value edge, Value merge, const Slots& slots) {
    if (!b.reachable()) return {};
    fetch_escaped_operands(edge);
    count_carried(slots.size());
    std::vector<Value> values = passed(edge, merge);
    for (const uint32_t slot : slots) values.push_back(current(slot));
    return values;
  }

  void scatter(Value merge, const Slots& slots, Values values) {
    if (!b.reachable()) return;
    map_phis(merge, values);
    const size_t phi_count = values.size() - slots.size();
    for (size_t i = 0; i < slots.size(); ++i) slots_[slots[i]].current = values[phi_count + i];
    for (size_t i = 0; i < phi_count; ++i) {
      if (value_slots_[merge + 1 + i] != no_slot) slots_[value_slots_[merge + 1 + i]].current = values[i];
    }
  }

  void rewrite_if(Value marker) override {
    const Value middle = in[marker].imm;
    const Value end = in[middle].imm;
    const Slots& written = written_[construct_of_[marker]];
    const Slots merged = read_after(written, end);
    std::vector<Value> before;
    before.reserve(written.size());
    for (const uint32_t slot : written) before.push_back(slots_[slot].current);

    fetch_escaped_operands(marker);
    b.begin_if(operand(marker, 0));
    b.hint_branch(static_cast<BranchHint>(in[marker].aux));
    rewrite_range(marker + 1, middle);
    b.begin_else(gather(middle, end, merged));
    for (size_t i = 0; i < written.size(); ++i) slots_[written[i]].current = before[i];
    rewrite_range(middle + 1, end);
    scatter(end, merged, b.end_if(gather(end, end, merged)));
  }

  void rewrite_loop(Value marker) override {
    const Value end = in[marker].imm;
    const Slots& written = written_[construct_of_[marker]];
    if (loops_.empty()) outermost_loop_ = marker;
    OpenLoop loop{read_after(written, marker), read_after(written, end)};
    scatter(marker, loop.carried, b.begin_loop(gather(marker, marker, loop.carried)));
    b.hint_loop(static_cast<LoopHint>(in[marker].aux));
    loops_.push_back(std::move(loop));
    rewrite_range(marker + 1, end);
    scatter(end, loops_.back().leaving, b.end_loop());
    loops_.pop_back();
  }

  void rewrite_jump(Value jump) override {
    const Value loop = in[jump].imm;
    if (in[jump].op == Op::Break) {
      b.break_loop(gather(jump, in[loop].imm, loops_.back().leaving));
    } else {
      b.continue_loop(gather(jump, loop, loops_.back().carried));
    }
  }

  std::vector<Value> scope_ends_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> variable_slots_;
  std::vector<uint32_t> value_slots_;
  std::vector<uint32_t> construct_of_;
  std::vector<Slots> written_;  // For each if and loop.
  std::vector<OpenLoop> loops_;
  Value outermost_loop_ = 0;
  size_t carried_ = 0;
};

}  // namespace

void build_ssa(Shader& shader) { shader = SsaBuilder(shader).run(); }

}  // namespace fossilstat::builtin::ir
