#include <algorithm>

#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/patterns.h"

// Folds byte and word extracts into the instructions that read them. The SDWA encoding picks a byte or a word out of
// each of its two sources.
//
//   t = x >> 24; y = t + z     ->     y = x + z src0_sel:BYTE_3
namespace fossilstat::builtin::combine {
namespace {

// SDWA costs each user four bytes, its literal, and the chance of becoming an instruction of three operands. With
// more users than this, that is likely to outweigh the one instruction saved.
constexpr uint32_t max_extract_uses = 4;

constexpr std::array byte_conversions = {Op::v_cvt_f32_ubyte0, Op::v_cvt_f32_ubyte1, Op::v_cvt_f32_ubyte2,
                                         Op::v_cvt_f32_ubyte3};

bool has_extracts(const mir::Program& program) {
  return std::ranges::any_of(program.body(), [](const Instruction* at) { return as_extract(*at).has_value(); });
}

// Makes a source of the draft read the field itself.
bool read_field(Draft& draft, unsigned index, const Field& field) {
  isa::Modifiers& mods = draft.mods;
  const bool is_byte = field.select < isa::Select::Word0;
  if ((index < 2 && mods.select[index] != isa::Select::Dword) || (mods.op_sel >> index & 1) != 0) return false;
  draft.operands[index] = field.whole;
  const bool converts = draft.op == Op::v_cvt_f32_u32 || draft.op == Op::v_cvt_f32_i32;
  if (converts && is_byte && !field.sign_extends) {
    draft.op = byte_conversions[static_cast<size_t>(field.select)];
    return true;
  }
  if (!is_byte && isa::bytes(isa::info(draft.op).sources[index]) == 2) {
    if (field.select == isa::Select::Word0) return true;
    if (draft.has(isa::flag::op_sel)) {
      mods.op_sel |= 1U << index;
      return true;
    }
  }
  if (index >= 2 || !draft.has(isa::flag::sdwa)) return false;
  draft.encoding = isa::Encoding::Sdwa;
  mods.select[index] = field.select;
  mods.sign_extend |= unsigned{field.sign_extends} << index;
  return true;
}

// Calls visit(user, draft, temp) for each source that could read a field itself.
template <class Visit>
void for_each_fold(const Dataflow& flow, Visit visit) {
  for (Instruction* user : flow.program().body()) {
    if (!is_lanewise(*user) || as_extract(*user)) continue;
    for (unsigned index = 0; index < user->operands.size(); ++index) {
      const Operand temp = user->operands[index];
      const Instruction* producer = flow.producer(temp);
      const auto field = producer == nullptr || producer->precise ? std::nullopt : as_extract(*producer);
      if (!field) continue;
      Draft draft(*user);
      if (read_field(draft, index, *field)) visit(*user, draft, temp);
    }
  }
}

}  // namespace

void limit_extract_uses(mir::Program& program) {
  if (!has_extracts(program)) return;
  const std::vector<uint32_t> uses = mir::count_uses(program);
  for (Instruction* instruction : program.body()) {
    // As with a multiplication, the mark keeps it from merging into its users.
    if (as_extract(*instruction) && uses[instruction->defs[0].id()] > max_extract_uses) instruction->precise = true;
  }
}

// Nothing is gained unless the extract goes, so it is folded into all its users or none.
void fold_extracts(mir::Program& program) {
  if (!has_extracts(program)) return;
  Dataflow flow(program);
  std::vector<uint32_t> willing(program.temp_count());
  for_each_fold(flow, [&](Instruction&, const Draft& draft, Operand temp) { willing[temp.id()] += draft.is_legal(); });
  for_each_fold(flow, [&](Instruction& user, const Draft& draft, Operand temp) {
    if (willing[temp.id()] == flow.uses(temp) && flow.replace(user, draft)) --willing[temp.id()];
  });
  flow.sweep();
}

}  // namespace fossilstat::builtin::combine
