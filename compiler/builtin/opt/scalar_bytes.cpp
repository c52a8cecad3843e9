// Widens a load of a byte or a word that all lanes share to the dword that holds it. The scalar unit loads nothing
// narrower, and is quicker than the vector unit. What is computed from the value can then be scalar too.
//
//   x = load8 u     ->     x = load32 (u & ~3) >> 8 * (u & 3)
//
// A buffer starts at a multiple of four bytes and its descriptor rounds its size up to one, so that dword is in bounds
// if the byte is.
#include <algorithm>

#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

bool is_narrow_load(const ir::Instr& instr) {
  return instr.op == Op::LoadBuffer && instr.is_pure() && instr.type.bits < 32;
}

class LoadWidener : public LiveRewriter {
 public:
  explicit LoadWidener(const ir::Shader& shader) : LiveRewriter(shader), spread_(find_spread(shader)) {}

 private:
  Value rewrite_live(Value old) override {
    if (!is_narrow_load(in[old]) || spread_[old] == Spread::Divergent) return copy(old);
    const Value offset = b.alu(Op::IAdd, operand(old, 1), b.u32(in[old].imm));
    const Sum sum = split_sum(out, offset);
    Value dword = b.alu(Op::And, offset, b.u32(~3U));
    Value byte = offset;
    // From an aligned base the place in the dword is a constant, and neighbours share the load.
    if (sum.base != no_value && (ir::possible_bits(out, sum.base) & 3) == 0) {
      dword = b.alu(Op::IAdd, sum.base, b.u32(sum.constant & ~3));
      byte = b.u32(sum.constant & 3);
    }
    const Value loaded = b.emit(Op::LoadBuffer, ir::b32, {operand(old, 0), dword}, {.flags = in[old].flags});
    return b.convert(Op::U2U, in[old].type, b.alu(Op::UShr, loaded, b.alu(Op::Shl, byte, b.u32(3))));
  }

  std::vector<Spread> spread_;
};

}  // namespace

void widen_scalar_loads(ir::Shader& shader) {
  if (std::ranges::any_of(shader.instrs, is_narrow_load)) shader = LoadWidener(shader).run();
}

}  // namespace fossilstat::builtin::opt
