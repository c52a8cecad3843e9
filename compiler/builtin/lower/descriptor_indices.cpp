// Descriptors must be in scalar registers. An index that all lanes agree on is read from the first of them. For one
// that is marked as non-uniform, a loop serves the lanes that share the first one's descriptor until none is left.
#include <algorithm>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/live_rewriter.h"

namespace fossilstat::builtin::lower {
namespace {

// They are its first operands.
uint32_t descriptor_count(Op op) {
  if (op >= Op::ImageSample && op <= Op::ImageQueryLod) return 2;
  const bool has_one =
      (op >= Op::LoadBuffer && op <= Op::AtomicBuffer) || (op >= Op::LoadTexel && op <= Op::ImageAtomic);
  return has_one ? 1 : 0;
}

bool is_indexed_descriptor(const ir::Shader& shader, Value value) {
  return shader[value].op == Op::LoadConstant && shader[value].type.count >= 4 &&
         shader[shader.operand(value, 1)].op != Op::Const;
}

class DescriptorScalariser : public opt::LiveRewriter {
 public:
  DescriptorScalariser(const ir::Shader& shader, std::vector<opt::Spread> spread)
      : LiveRewriter(shader), spread_(std::move(spread)) {}

 private:
  opt::Spread spread_of_index(Value descriptor) const {
    return is_indexed_descriptor(in, descriptor) ? spread_[in.operand(descriptor, 1)] : opt::Spread::Scalar;
  }

  Value rewrite_live(Value old) override {
    const ir::Values descriptors = in.operands(old).first(descriptor_count(in[old].op));
    opt::Spread widest = opt::Spread::Scalar;
    for (const Value descriptor : descriptors) widest = std::max(widest, spread_of_index(descriptor));
    if (widest == opt::Spread::Scalar) return copy(old);

    const bool loops = widest == opt::Spread::Divergent && (in[old].flags & ir::flag::non_uniform) != 0;
    std::vector<Value> operands;
    for (const Value each : in.operands(old)) operands.push_back(mapped(each));
    if (loops) b.begin_loop();
    const Value is_served = reload_descriptors(descriptors, operands, loops ? 0 : ir::flag::reorder);
    if (!loops) return b.emit(in[old].op, in[old].type, operands, in[old].attributes());

    b.begin_if(is_served);
    const Value result = b.emit(in[old].op, in[old].type, operands, in[old].attributes());
    std::vector<Value> parts;
    for (uint32_t i = 0; in[old].type != ir::no_type && i < in[old].type.count; ++i)
      parts.push_back(b.extract(result, i));
    b.break_loop(parts);
    b.end_if();
    parts = b.end_loop();
    return parts.empty() ? no_value : b.vec(parts);
  }

  // Loads them by the first lane's index, and returns whether that is this lane's.
  Value reload_descriptors(ir::Values descriptors, std::vector<Value>& operands, uint8_t flags) {
    Value agrees = b.boolean(true);
    Value index = no_value;
    Value first = no_value;
    for (uint32_t i = 0; i < descriptors.size(); ++i) {
      const Value load = descriptors[i];
      if (spread_of_index(load) == opt::Spread::Scalar) continue;
      if (index != operand(load, 1)) {
        index = operand(load, 1);
        first = b.emit(Op::ReadFirst, ir::b32, {index}, {.flags = flags});
        agrees = b.alu(Op::And, agrees, b.alu(Op::IEq, index, first));
      }
      operands[i] = b.emit(Op::LoadConstant, in[load].type, {operand(load, 0), first}, in[load].attributes());
    }
    return agrees;
  }

  std::vector<opt::Spread> spread_;
};

}  // namespace

void lower_descriptor_indices(ir::Shader& shader) {
  std::vector<opt::Spread> spread;
  for (Value value = 0; value < shader.size(); ++value) {
    if (!is_indexed_descriptor(shader, value)) continue;
    if (spread.empty()) spread = opt::find_spread(shader);
    if (spread[shader.operand(value, 1)] == opt::Spread::Scalar) continue;
    shader = DescriptorScalariser(shader, std::move(spread)).run();
    break;
  }
  // Every descriptor is uniform from here on, so accesses that had the flag may be merged like any others.
  for (ir::Instr& instr : shader.instrs) instr.flags &= ~ir::flag::non_uniform;
}

}  // namespace fossilstat::builtin::lower
