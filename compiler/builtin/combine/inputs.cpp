#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/patterns.h"

// Copy propagation, with input modifiers. A vector instruction can negate a float source or take its absolute value at
// no cost in time, so those need no instruction of their own.
//
//   t = -x; y = t * z     ->     y = -x * z
namespace fossilstat::builtin::combine {
namespace {

// What `producer` passes on to a source of this type, if it is a copy, a negation or an absolute value.
std::optional<Source> passed_on(const Instruction& producer, isa::Type type) {
  if (producer.pseudo == mir::Pseudo::Copy) {
    if (type == isa::Type::Mask || producer.operands[0].is_undefined()) return std::nullopt;
    return Source{producer.operands[0]};
  }
  const auto scaling = as_scaling(producer);
  if (!scaling || scaling->omod != isa::Omod::None || producer.mods.clamp) return std::nullopt;
  // A modifier acts on the sign bit of the source's own width.
  if (isa::info(producer.op).result != type) return std::nullopt;
  // An exact multiplication by one is there to flush a denormal.
  const bool is_bare = !scaling->source.neg && !scaling->source.abs;
  return is_bare && producer.precise ? std::nullopt : std::optional(scaling->source);
}

bool read_through(Dataflow& flow, Instruction& user, unsigned index) {
  const Instruction* producer = flow.producer(user.operands[index]);
  if (producer == nullptr) return false;
  const std::optional<Source> inner = passed_on(*producer, isa::info(user.op).sources[index]);
  if (!inner) return false;
  Draft draft(user);
  draft.set_source(index, seen_through(source_of(user, index), *inner));
  return flow.replace(user, draft);
}

void propagate(mir::Program& program, bool into_output_modifiers) {
  Dataflow flow(program);
  for (Instruction* user : program.body()) {
    if (!is_lanewise(*user) || is_output_modifier(*user) != into_output_modifiers) continue;
    for (unsigned index = 0; index < user->operands.size(); ++index) {
      while (read_through(flow, *user, index)) continue;
    }
  }
  flow.sweep();
}

void negate_constants(Instruction& instruction) {
  for (unsigned index = 0; index < instruction.operands.size(); ++index) {
    const Source source = source_of(instruction, index);
    const isa::Type type = isa::info(instruction.op).sources[index];
    if (!source.neg || source.abs || !source.operand.is_constant() || source.operand.bits == 0) continue;
    Draft draft(instruction);
    draft.operands[index].bits ^= uint64_t{1} << (8 * isa::bytes(type) - 1);
    draft.mods.neg ^= 1U << index;
    if (!draft.is_legal()) continue;
    instruction.operands[index] = draft.operands[index];
    instruction.mods = draft.mods;
  }
}

}  // namespace

void propagate_inputs(mir::Program& program) { propagate(program, false); }

void propagate_into_output_modifiers(mir::Program& program) { propagate(program, true); }

//   -a * -b -> a * b      -a * K -> a * -K      a + -b -> a - b
void settle_signs(mir::Program& program) {
  for (Instruction* instruction : program.body()) {
    uint8_t& neg = instruction->mods.neg;
    if (neg == 0 || !is_lanewise(*instruction) || instruction->is(isa::Format::Vop3p)) continue;
    const Op op = instruction->op;
    if (is_float_product(op) || is_fma(op)) {
      const unsigned other = (neg & 1) != 0 ? 1 : 0;
      if ((neg & 3) == 3 || ((neg & 3) != 0 && instruction->operands[other].is_constant())) neg ^= 3;
    }
    negate_constants(*instruction);
    if ((op == Op::v_add_f32 || op == Op::v_add_f16) && (neg == 1 || neg == 2)) {
      const bool is_half = op == Op::v_add_f16;
      instruction->op = neg == 2  ? (is_half ? Op::v_sub_f16 : Op::v_sub_f32)
                        : is_half ? Op::v_subrev_f16
                                  : Op::v_subrev_f32;
      neg = 0;
    }
  }
}

}  // namespace fossilstat::builtin::combine
