#include "compiler/builtin/backend/lower.h"

#include "core/error.h"

// Expands each pseudo instruction into hardware instructions, once its registers are known.
//
//   p_spill s4, 2           ->     v_writelane_b32 vN, s4, 2
//   v3 = p_reload 1         ->     scratch_load_dword v3 offset:4
//
// It is macro expansion, one instruction at a time. Copies and reductions have files of their own.
namespace fossilstat::builtin::backend {
namespace {

using mir::physical;

// Each wave has its own part of the scratch memory.
void point_at_scratch(Builder& builder) {
  const ArgumentLayout& arguments = builder.program().info.arguments;
  const Operand low = physical(spare_sgprs), high = physical(spare_sgprs + 1);
  const auto wave_offset = arguments.find({ArgumentKind::ScratchOffset});
  if (!wave_offset) throw CompileError("a shader that uses scratch memory needs its arguments assigned");
  builder.emit(Op::s_add_u32, {low, scc_flag}, {physical(isa::sgpr(0)), physical(isa::sgpr(*wave_offset))});
  builder.emit(Op::s_addc_u32, {high}, {physical(isa::sgpr(1)), mir::constant(0), scc_flag});
  builder.emit(Op::s_setreg_b32, {}, {low}).mods.offset = isa::flat_scratch_lo;
  builder.emit(Op::s_setreg_b32, {}, {high}).mods.offset = isa::flat_scratch_hi;
}

void lower_start(Builder& builder, const Instruction& start) {
  const Program& program = builder.program();
  if (program.info.scratch_bytes != 0 || program.usage.vgpr_slots != 0) point_at_scratch(builder);
  const mir::LaneMasks& masks = builder.masks();
  if (is_merged(program.info.stage)) builder.emit(masks.s_mov, {masks.exec}, {masks.all}).resolves_copy = true;
  if (!start.whole_quads) return;
  builder.emit(masks.s_mov, {start.defs.back()}, {masks.exec}).resolves_copy = true;
  builder.emit(masks.s_wqm, {masks.exec}, {masks.exec});
}

// The waits are requests, of which insert_waits keeps what is needed. A workgroup can span two compute units, each
// with its own first-level cache.
void lower_barrier(Builder& builder, const Instruction& barrier) {
  const int32_t bits = barrier.mods.offset;
  const ShaderInfo& info = builder.program().info;
  const bool has_other_waves = info.workgroup_invocations() > info.target.wave_size;
  const bool is_device = (bits & mir::barrier::device) != 0;
  const bool is_seen = is_device || ((bits & mir::barrier::workgroup) != 0 && has_other_waves);
  const bool global = is_seen && (barrier.storage & mir::storage::global) != 0;
  const bool shared = is_seen && has_other_waves && (barrier.storage & mir::storage::shared) != 0;
  if (global || shared) {
    isa::WaitCounts counts{.lgkm = 0};
    if (global) counts.vm = 0;
    builder.emit(Op::s_waitcnt).mods.offset = counts.pack();
  }
  if (global) builder.emit(Op::s_waitcnt_vscnt, {}, {physical(isa::null)});
  if ((bits & mir::barrier::execution) != 0 && has_other_waves) builder.emit(Op::s_barrier);
  if (!global || (bits & mir::barrier::acquire) == 0) return;
  builder.emit(Op::buffer_gl0_inv);
  if (is_device) builder.emit(Op::buffer_gl1_inv);
}

// SGPRs go to the lanes of the last VGPRs.
void lower_sgpr_spill(Builder& builder, const Operand& value, unsigned slot, bool is_store) {
  const mir::Usage& usage = builder.program().usage;
  const unsigned wave_size = builder.program().info.target.wave_size;
  for (unsigned i = 0; i < value.dwords(); ++i) {
    const Operand sgpr = physical(value.reg + i), lane = mir::constant((slot + i) % wave_size);
    const Operand vgpr = physical(isa::vgpr(usage.vgprs - usage.spill_vgprs + (slot + i) / wave_size));
    if (is_store)
      builder.emit(Op::v_writelane_b32, {vgpr}, {sgpr, lane, vgpr});
    else
      builder.emit(Op::v_readlane_b32, {sgpr}, {vgpr, lane});
  }
}

// VGPRs go to scratch memory, after the shader's arrays.
void lower_vgpr_spill(Builder& builder, const Operand& value, unsigned slot, bool is_store) {
  constexpr unsigned offset_reach = 2048;
  unsigned offset = round_up(builder.program().info.scratch_bytes, 4) + 4 * slot;
  Operand base;
  if (offset + 4 * value.dwords() > offset_reach) {
    builder.emit(Op::s_mov_b32, {base = physical(spare_sgprs)}, {mir::constant(offset)});
    offset = 0;
  }
  for (unsigned i = 0; i < value.dwords(); ++i) {
    const Operand vgpr = physical(value.reg + i);
    if (is_store)
      builder.emit(Op::scratch_store_dword, {}, {mir::absent, base, mir::absent, vgpr});
    else
      builder.emit(Op::scratch_load_dword, {vgpr}, {mir::absent, base});
    builder.last().mods.offset = offset + 4 * i;
    builder.last().storage = mir::storage::spills;
  }
}

void lower_instruction(Builder& builder, Instruction& instruction) {
  const mir::Usage& usage = builder.program().usage;
  const Reg workspace = isa::vgpr(usage.vgprs - usage.vgprs_set_aside());
  if (!instruction.is_pseudo()) {
    builder.append(&instruction);
  } else if (instruction.is_copy()) {
    lower_copy(builder, instruction);
  } else if (instruction.is_reduction()) {
    lower_reduction(builder, instruction, workspace);
  } else if (instruction.pseudo == Pseudo::Start) {
    lower_start(builder, instruction);
  } else if (instruction.pseudo == Pseudo::Barrier) {
    lower_barrier(builder, instruction);
  } else if (instruction.pseudo == Pseudo::Spill || instruction.pseudo == Pseudo::Reload) {
    const bool is_store = instruction.pseudo == Pseudo::Spill;
    const Operand& value = is_store ? instruction.operands[0] : instruction.defs[0];
    (value.is_vgpr() ? lower_vgpr_spill : lower_sgpr_spill)(builder, value, instruction.operands.back().bits, is_store);
  } else {
    throw CompileError("{} is left after control flow was lowered", name_of(instruction));
  }
}

}  // namespace

void lower_pseudos(Program& program) {
  for (Block& block : program.blocks) rewrite_block(program, block, lower_instruction);
  program.form = mir::Form::Hardware;
}

}  // namespace fossilstat::builtin::backend
