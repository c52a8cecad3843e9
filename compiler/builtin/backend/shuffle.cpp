#include "compiler/builtin/backend/graph_builder.h"

namespace fossilstat::builtin::backend {

// ds_bpermute stays within 32 lanes. In a wave of 64, a loop serves the lanes that want the other half, all those with
// the same source at once. It leaves exec alone, so that a reload of the data would reach every lane.
void lower_shuffle(GraphBuilder& code, const Instruction& shuffle) {
  using mir::constant;
  const Operand data = shuffle.operands[0], wanted = shuffle.operands[1];
  const Temp byte_address = code.value(Op::v_lshlrev_b32, {constant(2), wanted});
  if (shuffle.wave_size == 32) {
    code.emit(Op::ds_bpermute_b32, {shuffle.defs[0]}, {byte_address, data});
    return;
  }
  const Temp result = code.value(Op::ds_bpermute_b32, mir::v1, {byte_address, data});
  const Temp wants_low_half = code.value(Op::v_cmp_gt_u32, {constant(32), wanted});
  const Temp low_half = code.value(Op::s_bfm_b64, {constant(32), constant(0)});
  const Temp left = code.temp(mir::s2);
  code.emit(Op::s_and_b64, {left, scc_flag},
            {code.value(Op::s_xor_b64, {wants_low_half, low_half}), code.masks().exec});
  Label done;
  code.jump(Op::s_cbranch_scc0, done, {scc_flag});
  code.send_lanes(done, false);

  ++code.depths.loops;
  ++code.depths.uniform;
  const BlockId header = code.start_block();
  const Temp source = code.value(Op::v_readlane_b32, {wanted, code.value(Op::s_ff1_i32_b64, {left})});
  const Temp value = code.value(Op::v_readlane_b32, {data, source});
  const Temp served = code.value(Op::v_cmp_eq_u32, {source, wanted});
  code.emit(Op::v_cndmask_b32, {result}, {result, value, served});
  code.emit(Op::s_andn2_b64, {left, scc_flag}, {left, served});
  code.send_lanes(done, false);
  code.jump_back(Op::s_cbranch_scc1, header, {scc_flag});
  --code.depths.uniform;
  --code.depths.loops;
  code.bind(done);
  code.emit(Pseudo::Copy, {shuffle.defs[0]}, {result});
}

}  // namespace fossilstat::builtin::backend
