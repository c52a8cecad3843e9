// A backward dataflow analysis, like liveness with a kind in place of each bit. It needs only to be mostly right:
// both binaries get the same inputs whatever it says.

#include "compiler/rdna/execute/uses.h"

#include <algorithm>
#include <map>

namespace fossilstat::rdna {
namespace {

using isa::Format;
using isa::Instruction;
using isa::Op;
using isa::Type;

Use merged(Use one, Use other) {
  const auto [low, high] = std::minmax(one, other);
  return high == Use::BufferSize && (low == Use::Integer || low == Use::Flags) ? Use::BufferLength : high;
}

struct Demand {
  std::array<Use, 512> uses{};
  std::bitset<256> reaches_epilog;  // nothing reads or writes the VGPR between here and a jump out of the code

  void add(isa::Reg reg, Use use) {
    if (reg.code >= uses.size() || (!reg.is_vgpr() && !reg.is_scalar())) return;
    uses[reg.code] = merged(uses[reg.code], use);
  }
  void merge(const Demand& other) {
    for (size_t i = 0; i < uses.size(); ++i) uses[i] = merged(uses[i], other.uses[i]);
    reaches_epilog |= other.reaches_epilog;
  }
};

bool named(const isa::OpInfo& op, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return op.name.substr(2).starts_with(stem); });
}

// What an arithmetic opcode does with its sources.
enum class Habit : uint8_t { Computes, Copies, Adds, Masks, Extracts };

Habit habit_of(Op op) {
  static const auto habits = [] {
    std::array<Habit, isa::op_count> table{};
    for (unsigned i = 0; i < isa::op_count; ++i) {
      const isa::OpInfo& each = isa::op_table[i];
      table[i] = named(each, {"mov_", "cmov", "cselect", "cndmask", "read", "writelane", "permlane", "swap"})
                     ? Habit::Copies
                 : named(each, {"add_u32", "addc", "add_i32", "addk", "add_co", "mad_u64"}) ? Habit::Adds
                 : named(each, {"and", "or", "xor", "not", "bfi", "bitset"})                ? Habit::Masks
                 : named(each, {"bfe", "lshr", "ashr", "bitcmp", "cvt_f32_ubyte", "perm", "align", "dot4", "bcnt"})
                     ? Habit::Extracts
                     : Habit::Computes;
    }
    return table;
  }();
  return habits[static_cast<unsigned>(op)];
}

Use arithmetic_use(const Instruction& in, unsigned source, unsigned dword, Use result) {
  const isa::OpInfo& op = isa::info(in.op);
  const Type type = source < op.source_count ? op.sources[source] : op.result;
  if (type == Type::Mask) return Use::Flags;
  const bool is_wide_copy = in.op == Op::v_lshrrev_b64 && in.src[0] == isa::zero;
  const Habit habit = is_wide_copy ? Habit::Copies : habit_of(in.op);
  if (habit == Habit::Copies && in.encoding != isa::Encoding::Sdwa) return std::max(result, Use::Copied);
  if (habit == Habit::Adds && result == Use::Address) return result;
  if (habit != Habit::Computes && habit != Habit::Adds)
    return result == Use::Half || (habit == Habit::Masks && result > Use::Half) ? result : Use::Flags;
  if (type == Type::F64) return dword == 0 ? Use::DoubleLow : Use::DoubleHigh;
  const bool is_mixed_half = op.name.starts_with("v_fma_mix") && emulator::lane_of(in.mods.op_sel_hi, source);
  if (isa::is_float(type)) return type == Type::F32 && !is_mixed_half ? Use::Float : Use::Half;
  const bool is_part =
      isa::bytes(type) == 2 || type == Type::Packed16 || (source < 2 && in.mods.select[source] != isa::Select::Dword);
  return is_part ? Use::Flags : Use::Integer;
}

Use memory_use(const Instruction& in, unsigned source, unsigned dword) {
  using enum Use;
  constexpr std::array buffer = {Address, BufferHigh, BufferSize, BufferForm};
  constexpr std::array image = {Address, ImageHigh, ImageSize, ImageForm, ImageDepth, Address, Address, Address};
  const isa::OpInfo& op = isa::info(in.op);
  if (source == 3 || op.format == Format::Exp || (op.format == Format::Ds && source != 0)) return Copied;
  switch (op.format) {
    case Format::Mimg: return source == 0 ? image[dword] : Address;
    case Format::Global: return source == 1 || !in.src[1].present() ? Address : Integer;
    case Format::Smem: return source != 0 ? Integer : op.sources[0] == Type::B128 ? buffer[dword] : Address;
    case Format::Mubuf:
    case Format::Mtbuf: return source == 0 ? buffer[dword] : Integer;
    default: return Integer;
  }
}

class Walk {
 public:
  explicit Walk(const emulator::Program& program) : program_(program), steps_(program.steps()) {
    uses_.results.resize(steps_.size());
    for (size_t index = 0; index < steps_.size(); ++index) {
      const std::optional<uint32_t> target = target_of(index);
      if (target && at_targets_.size() < max_targets) at_targets_[*target];
      has_loop_ |= target && *target <= index;
    }
  }

  Uses run() {
    for (unsigned pass = 0; pass < (has_loop_ ? 2 : 1); ++pass) {
      demand_ = {};
      uses_.left_for_epilog.reset();
      for (size_t index = steps_.size(); index-- > 0;) {
        follow_control(index);
        visit(steps_[index].instruction, uses_.results[index]);
        if (const auto found = at_targets_.find(index); found != at_targets_.end()) found->second = demand_;
      }
    }
    uses_.at_start = demand_.uses;
    return std::move(uses_);
  }

 private:
  static constexpr size_t max_targets = 1 << 16;

  std::optional<uint32_t> target_of(size_t index) const {
    const isa::OpInfo& op = isa::info(steps_[index].instruction.op);
    if (op.format != Format::Sopp || !op.has(isa::flag::jumps)) return std::nullopt;
    return program_.index_at(size_t{steps_[index].next} + steps_[index].instruction.mods.offset);
  }

  void follow_control(size_t index) {
    const Op op = steps_[index].instruction.op;
    if (op == Op::s_endpgm || op == Op::s_branch) demand_ = {};
    if (op == Op::s_setpc_b64) demand_.reaches_epilog.set();
    if (const auto target = target_of(index); target && at_targets_.contains(*target))
      demand_.merge(at_targets_[*target]);
  }

  // A compiler writes no VGPR in vain, except for a part of a wider load or copy.
  void note_epilog_inputs(const Instruction& in, std::span<const Use> results) {
    const bool is_all_unread = std::ranges::all_of(results, [](Use use) { return use == Use::None; });
    for (unsigned i = 0; i < results.size(); ++i) {
      const unsigned reg = in.dst.index() + i;
      if (reg < 256 && demand_.reaches_epilog[reg] && results[i] == Use::None &&
          (is_all_unread || isa::info(in.op).format == Format::Mimg))
        uses_.left_for_epilog.set(reg);
      if (reg < 256) demand_.reaches_epilog.reset(reg);
    }
  }

  void visit(const Instruction& in, std::array<Use, 16>& results) {
    const isa::OpInfo& op = isa::info(in.op);
    const unsigned size = isa::result_dwords(in);
    for (unsigned i = 0; i < size; ++i) {
      Use& use = demand_.uses[std::min<size_t>(in.dst.code + i, 511)];
      results[i] = use;
      if (!op.has(isa::flag::tied) || op.format < Format::Ds) use = Use::None;
    }
    if (in.dst.is_vgpr()) note_epilog_inputs(in, std::span(results).first(size));

    const bool is_arithmetic = op.format <= Format::Vintrp && op.format != Format::Smem;
    for (unsigned source = 0; source < op.source_count; ++source) {
      for (unsigned i = 0; in.src[source].present() && i < isa::source_dwords(in, source); ++i) {
        const Use use = op.has(isa::flag::jumps) ? Use::Address
                        : is_arithmetic          ? arithmetic_use(in, source, i, results[i])
                                                 : memory_use(in, source, i);
        if (in.src[source].is_vgpr() || in.src[source].is_scalar()) demand_.add(in.src[source] + i, use);
      }
    }
    for (unsigned i = 0; is_arithmetic && op.has(isa::flag::tied) && i < size; ++i)
      demand_.add(in.dst + i, arithmetic_use(in, op.source_count, i, results[i]));
    const Use coordinate = op.sources[1] == Type::None && !op.has(isa::flag::traces) ? Use::Integer
                           : in.mods.a16                                             ? Use::Half
                                                                                     : Use::Float;
    for (unsigned i = 0; i < in.address_count; ++i) demand_.add(isa::vgpr(in.address[i]), coordinate);
  }

  const emulator::Program& program_;
  std::span<const emulator::Program::Step> steps_;
  std::map<uint32_t, Demand> at_targets_;
  bool has_loop_ = false;
  Demand demand_;
  Uses uses_;
};

}  // namespace

Uses find_uses(const emulator::Program& program) { return Walk(program).run(); }

}  // namespace fossilstat::rdna
