#include "compiler/rdna/execute/provenance.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fossilstat::rdna {
namespace {

using isa::Instruction;

constexpr uint32_t low_half = 0xffff, high_half = 0xffff0000;

bool covers(isa::Reg first, unsigned dwords, unsigned reg) { return first.present() && reg - first.code < dwords; }

uint32_t bits_written(const Instruction& in, unsigned reg) {
  const isa::OpInfo& op = isa::info(in.op);
  if (in.op == isa::Op::v_swap_b32 && in.src[0].code == reg) return ~0U;
  if (!covers(in.dst, isa::result_dwords(in), reg)) return 0;
  if (in.encoding == isa::Encoding::Sdwa) {
    const bool keeps = in.mods.dst_unused == isa::Unused::Preserve && in.mods.dst_select != isa::Select::Dword;
    using enum isa::Select;
    return !keeps ? ~0U : in.mods.dst_select == Word0 || in.mods.dst_select <= Byte1 ? low_half : high_half;
  }
  if (isa::bytes(op.result) != 2 && !(op.has(isa::flag::loads) && op.has(isa::flag::tied))) return ~0U;
  return (in.mods.op_sel >= 8 || op.name.find("hi") != std::string_view::npos) ? high_half : low_half;
}

bool reads(const Instruction& in, unsigned reg) {
  for (unsigned i = 0; i < 4; ++i)
    if (covers(in.src[i], isa::source_dwords(in, i), reg)) return true;
  return std::count(in.address.begin(), in.address.begin() + in.address_count, reg - 256) != 0;
}

struct Maker {
  const Instruction* instruction = nullptr;  // none if the register is as the launch left it
  uint32_t index = 0, step = 0;
  bool was_used = false;      // by something else, before the output
  bool is_split = false;      // the register's other half has been overwritten since
  bool is_passed_by = false;  // a path that this lane did not take writes the register, on the way to the output

  // Half of a wider value that has served its purpose.
  bool is_remnant() const {
    if (!is_split || instruction == nullptr) return is_split;
    const isa::OpInfo& op = isa::info(instruction->op);
    const bool has_halves = op.result == isa::Type::PackedF16 || op.result == isa::Type::Packed16 ||
                            isa::bytes(op.result) == 2 || instruction->mods.d16 ||
                            instruction->op == isa::Op::v_pack_b32_f16;
    return op.result == isa::Type::F32 || op.result == isa::Type::F64 || (was_used && !has_halves);
  }
  bool is_spent() const { return instruction == nullptr || was_used || is_remnant(); }
  // Moving or packing a leftover gives a leftover.
  bool only_moves() const {
    if (instruction == nullptr) return false;
    const isa::Op op = instruction->op;
    return op == isa::Op::v_cvt_pkrtz_f16_f32 || (op == isa::Op::v_mov_b32 && instruction->src[0].is_vgpr()) ||
           (op == isa::Op::v_lshrrev_b64 && instruction->src[0] == isa::zero);
  }
};

Maker maker_of(const Run& run, const Output& output, uint32_t bits) {
  const auto& trace = run.group.waves[output.wave].trace;
  Maker maker;
  for (size_t step = output.step; step-- > 0;) {
    const Instruction& in = run.shader.program.steps()[trace[step].index].instruction;
    const uint32_t written = emulator::lane_of(trace[step].exec, output.lane) ? bits_written(in, output.reg) : 0;
    if ((written & bits) != 0) {
      maker.instruction = &in;
      maker.index = trace[step].index;
      maker.step = step;
      break;
    }
    maker.is_split |= written != 0;
    maker.was_used |= reads(in, output.reg);
  }
  for (size_t index = maker.instruction == nullptr ? 0 : maker.index + 1; index < trace[output.step].index; ++index)
    maker.is_passed_by |= (bits_written(run.shader.program.steps()[index].instruction, output.reg) & bits) != 0;
  return maker;
}

// Code that has the wrong register looks the same, so it takes one of the ways in which compilers come by leftovers.
bool may_both_be_leftovers(const Maker& old, const Maker& now, const Difference& difference, HardwareStage stage) {
  if (old.is_remnant()) return true;
  const bool is_new_spent = difference.is_undefined() || now.is_spent();
  // A control shader stores whole vectors, and moves their padding into place with the rest.
  if (!old.is_spent())
    return stage == HardwareStage::Hull && old.only_moves() &&
           (now.only_moves() || (is_new_spent && old.instruction->op == isa::Op::v_lshrrev_b64));
  const bool may_be_padding = stage == HardwareStage::Hull || space_of(difference.place) == Space::Texel;
  if (!may_be_padding && !old.is_passed_by) return false;
  const bool is_same_work = old.instruction != nullptr && now.instruction != nullptr &&
                            old.instruction->op == now.instruction->op &&
                            isa::is_valu(isa::info(old.instruction->op).format);
  return now.only_moves() || (is_new_spent && (!is_same_work || difference.is_undefined()));
}

// One compiler packs an unwritten channel with its neighbour, where another leaves that half of the register alone.
bool packs_leftover(const Run& run, Output output, const Maker& maker) {
  if (output.half == 0 || maker.instruction == nullptr || maker.instruction->op != isa::Op::v_cvt_pkrtz_f16_f32)
    return false;
  const isa::Reg source = maker.instruction->src[output.half - 1];
  output.reg = source.code;
  output.step = maker.step;
  const bool is_repeated = maker.instruction->src[0] == maker.instruction->src[1];
  return source.is_vgpr() && (is_repeated || maker_of(run, output, ~0U).is_spent());
}

// Whether the new code has put the old value in another channel of the same store or export.
bool has_moved_channel(const Difference& difference, std::span<const Difference> all, const Run& after) {
  const Output own = after.world.outputs.at(difference.place);
  return std::ranges::any_of(all.first(std::min<size_t>(all.size(), 4096)), [&](const Difference& other) {
    if (!other.before || !other.after || other.after->bits != difference.before->bits ||
        other.before->bits != difference.after->bits)
      return false;
    const Output output = after.world.outputs.at(other.place);
    return output.step == own.step && output.wave == own.wave && output.lane == own.lane;
  });
}

bool has_register(const Output& output) { return output.byte_mask != 0 && isa::Reg{output.reg}.is_vgpr(); }

// The bits of the register that the output is, or that make the difference.
uint32_t bits_of(const Output& output, const Difference& difference) {
  if (output.half != 0) return output.half == 1 ? low_half : high_half;
  const uint32_t changed = (difference.before->bits ^ difference.after->bits) | difference.after->undefined;
  return (changed & low_half) == 0 ? high_half : (changed & high_half) == 0 ? low_half : ~0U;
}

// A dword of one store or export of the old code, which may be a leftover.
struct Suspect {
  Maker maker;
  unsigned wave = 0;
  uint32_t bits = 0;
  bool is_cleared = false;
  std::vector<std::pair<unsigned, uint32_t>> samples;  // lanes and their values

  bool is_in(const emulator::Wave& other, isa::Reg reg) const {
    return other.number == wave && std::ranges::all_of(samples, [&](const auto& sample) {
             const uint32_t found = other.peek(reg, sample.first).bits;
             const float real = emulator::as_float(sample.second);
             return ((sample.second ^ found) & bits) == 0 ||
                    (bits == ~0U && std::isnormal(real) && std::abs(emulator::as_float(found) / real - 1) < 1e-5);
           });
  }
};

// A value that is used and also exported looks like a leftover too. But if the new code computed that wrongly, the
// old value is nowhere in it.
void clear_if_computed(std::map<uint64_t, Suspect>& suspects, const Run& after, const Occasion& occasion) {
  const auto watch = [&](const emulator::Wave& wave, const Instruction& in) {
    // At first the launch's registers count too.
    const bool is_first = wave.trace.size() == 1;
    const unsigned count = is_first ? after.shader.program.vgpr_count : in.dst.is_vgpr() ? isa::result_dwords(in) : 0;
    for (unsigned i = 0; i < count; ++i)
      for (auto& [group, suspect] : suspects)
        suspect.is_cleared |= suspect.is_in(wave, (is_first ? isa::vgpr(0) : in.dst) + i);
  };
  const Run again(after.shader, occasion, after.shader.program.step_limit, {}, watch);
}

}  // namespace

std::vector<std::string> writers_of(const Run& run, uint64_t place) {
  const Output output = run.world.outputs.at(place);
  if (!has_register(output)) return {};
  std::vector<std::string> lines;
  const uint32_t bits = output.half == 0 ? ~0U : output.half == 1 ? low_half : high_half;
  if (const Maker maker = maker_of(run, output, bits); maker.instruction != nullptr)
    lines.push_back(run.shader.program.describe(maker.index));
  lines.push_back(run.shader.program.describe(run.group.waves[output.wave].trace[output.step].index));
  return lines;
}

bool may_be_leftover(const Run& run, const Difference& difference) {
  const Output output = run.world.outputs.at(difference.place);
  if (!has_register(output) || !difference.before || !difference.after || output.undefined != 0) return true;
  const Maker maker = maker_of(run, output, bits_of(output, difference));
  return maker.is_spent() || maker.only_moves();
}

void drop_leftovers(std::vector<Difference>& differences, const Run& before, const Run& after,
                    const Occasion& occasion) {
  // The first few lanes that differ speak for a dword of one store or export.
  constexpr size_t most_groups = 256, most_samples = 8;
  const auto group_of = [&](const Difference& difference) {
    const Output output = before.world.outputs.at(difference.place);
    return !has_register(output) ? 0 : uint64_t{output.step} << 32 | output.reg << 16 | output.wave << 8 | output.half;
  };
  std::map<uint64_t, size_t> seen;
  std::map<uint64_t, Suspect> suspects;
  for (const Difference& difference : differences) {
    const Output old = before.world.outputs.at(difference.place), now = after.world.outputs.at(difference.place);
    if (!has_register(old) || !has_register(now) || !difference.before || !difference.after) continue;
    const uint64_t group = group_of(difference);
    const size_t rank = seen.size() == most_groups && !seen.contains(group) ? most_samples : seen[group]++;
    if (rank == 0) {
      const uint32_t bits = bits_of(old, difference);
      const Maker maker = maker_of(before, old, bits);
      const Maker other = maker_of(after, now, bits);
      // Two channels of padding may change places by chance.
      const bool may_swap = before.shader.binary.stage == HardwareStage::Hull &&
                            (maker.instruction == nullptr || other.instruction == nullptr || maker.only_moves());
      if (other.is_remnant() && packs_leftover(before, old, maker))
        suspects[group] = {maker, old.wave, bits, true};
      else if (may_both_be_leftovers(maker, other, difference, before.shader.binary.stage) &&
               (may_swap || !has_moved_channel(difference, differences, after)))
        suspects[group] = {maker, old.wave, bits, maker.is_remnant()};
    }
    const auto found = suspects.find(group);
    if (rank >= most_samples || found == suspects.end() ||
        maker_of(before, old, found->second.bits).instruction != found->second.maker.instruction)
      continue;
    found->second.samples.emplace_back(
        old.lane, old.half == 0 ? old.bits : emulator::half_bits(emulator::as_float(old.bits)) * 0x10001U);
  }
  if (!std::ranges::all_of(suspects, [](const auto& each) { return each.second.is_cleared; }))
    clear_if_computed(suspects, after, occasion);
  std::erase_if(differences, [&](const Difference& difference) {
    const auto found = suspects.find(group_of(difference));
    return found != suspects.end() && found->second.is_cleared;
  });
}

}  // namespace fossilstat::rdna
