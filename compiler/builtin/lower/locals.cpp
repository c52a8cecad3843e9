// Indexed variables. Those whose indices have all become constants turn into plain variables.
#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

// RADV's thresholds.
constexpr uint32_t max_array_bytes_in_registers = 256;
constexpr uint32_t max_table_bytes_in_registers = 16;
constexpr uint32_t max_scratch_bytes = 1 << 17;  // of a lane; the hardware's limit is 8 MiB for a wave
constexpr uint32_t max_compared_elements = 4;
constexpr uint32_t max_selections = 1 << 19;

struct LocalAccess {
  bool stores = false;
  ir::Type type;
  uint32_t leaf = 0;
  Value offset = no_value;  // absent when `leaf` is the one
  uint32_t begin = 0;
  uint32_t end = 0;
};

LocalAccess read_local_access(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  const bool stores = instr.op == Op::StoreLocal;
  LocalAccess access{stores, stores ? shader[shader.operand(value, 0)].type : instr.type, instr.imm};
  const ir::Values address = shader.operands(value).subspan(stores ? 1 : 0);
  if (address.empty()) return access;
  const ir::Instr& offset = shader[address[0]];
  const uint32_t end = shader[address[2]].imm;
  if (!offset.is_leaf()) {
    return {stores, access.type, access.leaf, address[0], shader[address[1]].imm, end};
  }
  if (offset.imm < end - access.leaf) access.leaf += offset.imm;
  return access;
}

bool is_local_access(const ir::Instr& instr) { return instr.op == Op::LoadLocal || instr.op == Op::StoreLocal; }

// Leaves that an index can move among.
struct LocalArray {
  enum Home : uint8_t { Registers, Table, Scratch };

  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t leaf_bytes = 4;
  bool is_constant = true;  // no leaf is given two values, or one that is computed
  Home home = Registers;
  uint32_t address = 0;

  uint32_t bytes() const { return (end - begin) * leaf_bytes; }
};

class LocalLowerer : public opt::LiveRewriter {
 public:
  explicit LocalLowerer(const ir::Shader& shader) : LiveRewriter(shader) {
    find_arrays();
    study_accesses();
    for (LocalArray& array : arrays_) place(array);
  }

 private:
  void find_arrays() {
    std::vector<LocalArray> ranges;
    for (Value value = 0; value < in.size(); ++value) {
      if (!is_local_access(in[value]) || live[value] == 0) continue;
      const LocalAccess access = read_local_access(in, value);
      if (access.offset != no_value) ranges.push_back({access.begin, access.end});
    }
    std::ranges::sort(ranges, {}, &LocalArray::begin);
    for (const LocalArray& range : ranges) {
      if (arrays_.empty() || range.begin >= arrays_.back().end) arrays_.push_back(range);
      arrays_.back().end = std::max(arrays_.back().end, range.end);
    }
  }

  LocalArray* array_of(uint32_t leaf) {
    const auto after = std::ranges::upper_bound(arrays_, leaf, {}, &LocalArray::begin);
    return after != arrays_.begin() && leaf < after[-1].end ? &after[-1] : nullptr;
  }

  // A leaf that is read before its only value is stored is undefined, so it may as well have that value already.
  void study_accesses() {
    for (Value value = 0; value < in.size() && !arrays_.empty(); ++value) {
      if (!is_local_access(in[value]) || live[value] == 0) continue;
      const LocalAccess access = read_local_access(in, value);
      LocalArray* array = array_of(access.leaf);
      if (array == nullptr) continue;
      array->leaf_bytes = std::max(array->leaf_bytes, access.type.bytes());
      if (!access.stores || !array->is_constant) continue;
      const ir::Instr& stored = in[in.operand(value, 0)];
      if (stored.op == Op::Undef) continue;
      array->is_constant = access.offset == no_value && stored.op == Op::Const &&
                           constants_.try_emplace(access.leaf, stored.constant()).first->second == stored.constant();
    }
  }

  uint64_t constant_of(uint32_t leaf) const {
    const auto found = constants_.find(leaf);
    return found == constants_.end() ? 0 : found->second;
  }

  void place(LocalArray& array) {
    if (array.is_constant && array.bytes() > max_table_bytes_in_registers) {
      std::vector<uint8_t> table;
      for (uint32_t leaf = array.begin; leaf < array.end; ++leaf) {
        const uint64_t bits = constant_of(leaf);
        for (uint32_t byte = 0; byte < array.leaf_bytes; ++byte) table.push_back(bits >> 8 * byte);
      }
      std::vector<uint8_t>& data = out.info.constant_data;
      const auto [known, is_new] = tables_.try_emplace(std::move(table), data.size());
      if (is_new) data.insert(data.end(), known->first.begin(), known->first.end());
      array.home = LocalArray::Table;
      array.address = known->second;
    } else if (array.bytes() > max_array_bytes_in_registers) {
      array.home = LocalArray::Scratch;
      array.address = out.info.scratch_bytes;
      out.info.scratch_bytes += array.bytes();
      if (out.info.scratch_bytes > max_scratch_bytes)
        throw Unsupported("more than {} bytes of indexed variables", max_scratch_bytes);
    }
  }

  Value rewrite_live(Value old) override {
    if (!is_local_access(in[old])) return copy(old);
    const LocalAccess access = read_local_access(in, old);
    const LocalArray* array = array_of(access.leaf);
    const Value data = access.stores ? operand(old, 0) : no_value;
    if (array != nullptr && array->home != LocalArray::Registers) return access_memory(*array, access, data);
    if (access.offset != no_value) return select_registers(access, std::max(in[old].aux, 1U), data);
    if (!access.stores) return b.get(variable(access.leaf, access.type));
    b.set(variable(access.leaf, access.type), data);
    return no_value;
  }

  // An index may pass over leaves of other widths, and those must stay as they are.
  uint32_t variable(uint32_t leaf, ir::Type type) {
    const auto [found, is_new] = variables_.try_emplace(uint64_t{leaf} << 8 | type.bits, 0);
    if (is_new) found->second = b.add_variable(type);
    return found->second;
  }

  Value element_index(Value offset, uint32_t stride) {
    const opt::Sum sum = opt::split_sum(out, offset);
    if (stride == 1 || sum.base == no_value || sum.constant % stride != 0)
      return b.alu(Op::UDiv, offset, b.u32(stride));
    const Op op = b[sum.base].op;
    const bool is_scaled = (op == Op::IMul && b.as_constant(out.operand(sum.base, 1)) == stride) ||
                           (op == Op::Shl && std::has_single_bit(stride) &&
                            b.as_constant(out.operand(sum.base, 1)) == std::countr_zero(stride));
    if (!is_scaled) return b.alu(Op::UDiv, offset, b.u32(stride));
    const Value index = out.operand(sum.base, 0);
    return b.alu(Op::IAdd, index, b.u32(sum.constant / stride));
  }

  Value select_registers(const LocalAccess& access, uint32_t stride, Value data) {
    const Value index = element_index(mapped(access.offset), stride);
    std::vector<Value> elements;
    for (uint32_t leaf = access.leaf; leaf < access.end; leaf += stride) {
      if (++selections_ > max_selections)
        throw CompileError("the shader is too large once its indexed variables are split");
      const uint32_t held = variable(leaf, access.type);
      elements.push_back(b.get(held));
      if (access.stores)
        b.set(held, b.select(b.alu(Op::IEq, index, b.u32(elements.size() - 1)), data, elements.back()));
    }
    return access.stores ? no_value : choose_element(std::move(elements), index);
  }

  // A few elements are told apart by comparisons, and more by the index's bits.
  Value choose_element(std::vector<Value> elements, Value index) {
    for (uint32_t bit = 1; elements.size() > max_compared_elements || (bit > 1 && elements.size() > 1); bit *= 2) {
      const Value masked = b.alu(Op::And, index, b.u32(bit));
      const Value is_odd = b.alu(Op::INe, masked, b.u32(0));
      for (size_t i = 0; i < elements.size(); i += 2) {
        elements[i / 2] = i + 1 < elements.size() ? b.select(is_odd, elements[i + 1], elements[i]) : elements[i];
      }
      elements.resize((elements.size() + 1) / 2);
    }
    Value chosen = elements[0];
    for (uint32_t i = 1; i < elements.size(); ++i)
      chosen = b.select(b.alu(Op::IEq, index, b.u32(i)), elements[i], chosen);
    return chosen;
  }

  Value access_memory(const LocalArray& array, const LocalAccess& access, Value data) {
    const bool is_table = array.home == LocalArray::Table;
    if (is_table && access.stores) return no_value;
    if (is_table && access.offset == no_value) return b.constant(access.type, constant_of(access.leaf));
    const Value offset = access.offset == no_value ? b.u32(0) : mapped(access.offset);
    const Value address = b.alu(Op::IMul, offset, b.u32(array.leaf_bytes));
    const ir::Attributes attributes{array.address + (access.leaf - array.begin) * array.leaf_bytes, 4,
                                    is_table ? ir::flag::reorder : uint8_t{0}};
    if (access.stores) return b.emit(Op::StoreScratch, ir::no_type, {address, to_dwords(data)}, attributes);
    const ir::Type dwords = ir::dwords(access.type == ir::b64 ? 2 : 1);
    if (!is_table) return from_dwords(b.emit(Op::LoadScratch, dwords, {address}, attributes), access.type);
    const Value descriptor =
        make_buffer_descriptor(b, b.argument({ArgumentKind::ConstantData}), out.info.constant_data.size());
    return from_dwords(b.emit(Op::LoadBuffer, dwords, {descriptor, address}, attributes), access.type);
  }

  Value to_dwords(Value value) {
    if (b.type(value) == ir::b64) return b.vec(std::array{b.alu(Op::Low, value), b.alu(Op::High, value)});
    return b.type(value) == ir::b1 ? b.select(value, b.u32(1), b.u32(0)) : b.convert(Op::U2U, ir::b32, value);
  }

  Value from_dwords(Value dwords, ir::Type type) {
    if (type == ir::b64) return b.alu(Op::Pack64, b.extract(dwords, 0), b.extract(dwords, 1));
    return type == ir::b1 ? b.alu(Op::INe, dwords, b.u32(0)) : b.convert(Op::U2U, type, dwords);
  }

  std::vector<LocalArray> arrays_;
  std::unordered_map<uint32_t, uint64_t> constants_;
  std::unordered_map<uint64_t, uint32_t> variables_;
  std::map<std::vector<uint8_t>, uint32_t> tables_;
  uint32_t selections_ = 0;
};

}  // namespace

void lower_locals(ir::Shader& shader) {
  if (std::ranges::none_of(shader.instrs, is_local_access)) return;
  shader = LocalLowerer(shader).run();
  ir::build_ssa(shader);
}

}  // namespace fossilstat::builtin::lower
