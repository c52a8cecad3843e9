#include <algorithm>
#include <bit>
#include <set>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/live_rewriter.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t scratch_base_sgprs = 2;

// The dwords that a load takes from the push constants at a known place, as a mask.
uint64_t pushed_dwords(const ir::Shader& shader, Value value) {
  const ir::Instr& load = shader[value];
  if (load.op != Op::LoadConstant) return 0;
  const Value address = shader.operand(value, 0);
  const ir::Instr& offset = shader[shader.operand(value, 1)];
  if (offset.op != Op::Const || shader[address].op != Op::Pack64) return 0;
  const ir::Instr& pointer = shader[shader.operand(address, 0)];
  if (pointer.op != Op::Arg || ir::unpack_argument(pointer.imm).kind != ArgumentKind::PushConstants) return 0;
  const uint64_t byte = uint64_t{load.imm} + offset.imm;
  if (byte % 4 != 0 || byte + load.type.bytes() > max_push_constant_bytes) return 0;
  return ((uint64_t{1} << load.type.count) - 1) << byte / 4;
}

class PushConstantInliner : public opt::LiveRewriter {
 public:
  explicit PushConstantInliner(const ir::Shader& shader) : LiveRewriter(shader) {
    std::set<uint32_t> user_sgprs;
    for (Value value = 0; value < in.size(); ++value) {
      if (live[value] == 0) continue;
      inlined_ |= pushed_dwords(in, value);
      if (in[value].op == Op::Arg && is_user_sgpr(ir::unpack_argument(in[value].imm).kind))
        user_sgprs.insert(in[value].imm);
    }
    const int room = static_cast<int>(max_user_sgprs(in.info.stage) - scratch_base_sgprs - user_sgprs.size());
    while (inlined_ != 0 && std::popcount(inlined_) > room) inlined_ ^= std::bit_floor(inlined_);
  }

 private:
  Value rewrite_live(Value old) override {
    const uint64_t dwords = pushed_dwords(in, old);
    if (dwords == 0 || (dwords & ~inlined_) != 0) return copy(old);
    std::vector<Value> parts(in[old].type.count);
    uint8_t index = std::countr_zero(dwords);
    for (Value& part : parts) part = b.argument({ArgumentKind::InlinePushConstant, index++});
    return b.vec(parts);
  }

  uint64_t inlined_ = 0;
};

}  // namespace

void inline_push_constants(ir::Shader& shader) {
  for (Value value = 0; value < shader.size(); ++value) {
    if (pushed_dwords(shader, value) == 0) continue;
    shader = PushConstantInliner(shader).run();
    return;
  }
}

}  // namespace fossilstat::builtin::lower
