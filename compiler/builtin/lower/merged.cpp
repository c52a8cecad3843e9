#include "compiler/builtin/lower/merged.h"

#include <algorithm>

#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/lower/outputs.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

// One MODE register serves both stages, so a stage that does not care follows the other.
void share_float_mode(FloatMode& mode, const FloatMode& first) {
  const auto share = [&](bool FloatMode::*setting, bool FloatMode::*is_stated, std::string_view what) {
    if (!(first.*is_stated)) return;
    if (mode.*is_stated && mode.*setting != first.*setting) throw Unsupported("merged stages that differ on {}", what);
    mode.*setting = first.*setting;
  };
  share(&FloatMode::keep_denormals_32, &FloatMode::states_denormals_32, "denormals");
  share(&FloatMode::keep_denormals_16_64, &FloatMode::states_denormals_16_64, "denormals");
  share(&FloatMode::truncate_32, &FloatMode::states_rounding_32, "rounding");
  share(&FloatMode::truncate_16_64, &FloatMode::states_rounding_16_64, "rounding");
  mode.preserve_special_16 |= first.preserve_special_16;
  mode.preserve_special_32 |= first.preserve_special_32;
  mode.preserve_special_64 |= first.preserve_special_64;
}

}  // namespace

JoinedStages::JoinedStages(const ir::Shader& first, const ir::Shader& second)
    : shader{second.info, first.instrs, first.operand_pool, {}},
      boundary(first.size()),
      constants_offset(round_up(first.info.constant_data.size(), 16)) {
  if (first.info.target.wave_size != second.info.target.wave_size)
    throw Unsupported("merged stages that differ in subgroup size");
  for (ir::Instr instr : second.instrs) {
    instr.first_operand += first.operand_pool.size();
    if (has_trait(instr.op, ir::trait::control)) instr.imm += boundary;
    shader.instrs.push_back(instr);
  }
  for (const Value operand : second.operand_pool) shader.operand_pool.push_back(operand + boundary);

  ShaderInfo& info = shader.info;
  info.first_stage = first.info.stage;
  share_float_mode(info.float_mode, first.info.float_mode);
  info.robustness.buffers |= first.info.robustness.buffers;
  // One stage is over before the other begins, so their arrays can overlap.
  info.scratch_bytes = std::max(info.scratch_bytes, first.info.scratch_bytes);
  info.constant_data = first.info.constant_data;
  info.constant_data.resize(constants_offset);
  std::ranges::copy(second.info.constant_data, std::back_inserter(info.constant_data));
  info.input_count = first.info.input_count;
  if (first.info.stage == Stage::Evaluation) info.tessellation = first.info.tessellation;
}

void GroupRewriter::set_lanes(uint32_t lanes) {
  out.info.workgroup_size = {round_up(lanes, out.info.target.wave_size), 1, 1};
}

uint32_t GroupRewriter::reserve_lds(uint32_t bytes) {
  if (bytes == 0) return 0;
  const uint32_t start = round_up(out.info.shared_bytes, 8);
  out.info.shared_bytes = start + bytes;
  return start;
}

ir::Shader GroupRewriter::finish() {
  const uint32_t limit = out.info.stage == Stage::Control ? max_shared_bytes : max_ngg_shared_bytes;
  if (out.info.shared_bytes > limit)
    throw Unsupported("a {} shader that needs more than {} bytes of LDS", name_of(out.info.stage), limit);
  ir::build_ssa(out);
  return std::move(out);
}

Value GroupRewriter::wave_number() {
  return waves() == 1 ? b.u32(0) : argument_bits(b, {ArgumentKind::WaveInfo}, 24, 3);
}

Value GroupRewriter::thread() { return add(times(wave_number(), out.info.target.wave_size), lane()); }

Value GroupRewriter::has_work(bool of_second) {
  const Value count = argument_bits(b, {ArgumentKind::WaveInfo}, of_second ? 8 : 0, 8);
  return below(lane(), count);
}

Value GroupRewriter::load_lds(Value address, uint32_t offset, ir::Type type) {
  return b.emit(Op::LoadShared, type, {address}, {offset, type.bytes()});
}

void GroupRewriter::store_lds(Value address, uint32_t offset, Value data) {
  b.emit(Op::StoreShared, ir::no_type, {address, data}, {offset, b.type(data).bytes()});
}

void GroupRewriter::barrier(uint32_t bits) { b.emit(Op::Barrier, ir::no_type, {}, {bits}); }

void GroupRewriter::allocate_exports(Value vertices, Value primitives) {
  b.begin_if(equals(wave_number(), 0));
  b.emit(Op::Allocate, ir::no_type, {b.alu(Op::Or, vertices, b.alu(Op::Shl, primitives, b.u32(12)))});
  b.end_if();
}

void GroupRewriter::export_primitive(std::span<const Value> corners, Value is_dropped, Value extra) {
  constexpr uint32_t null_primitive = 1U << 31;
  Value packed = corners[0];
  for (uint32_t i = 1; i < corners.size(); ++i)
    packed = b.alu(Op::Or, b.alu(Op::Shl, corners[i], b.u32(10 * i)), packed);
  packed = b.select(is_dropped, b.u32(null_primitive), packed);
  PendingExport{isa::export_target::prim, {packed, extra, no_value, no_value}, ir::ExportDone}.emit(b);
}

Value MergingRewriter::rewrite_live(Value old) {
  const ir::Instr& instr = in[old];
  if (old < boundary()) {
    if (instr.op != Op::StoreOutput) return copy(old);
    store_first_output(instr.imm, operand(old, 0));
    return no_value;
  }
  if (instr.op == Op::Arg && ir::unpack_argument(instr.imm).kind == ArgumentKind::ConstantData)
    return add(copy(old), b.u32(joined_.constants_offset));
  return rewrite_in_second(old);
}

}  // namespace fossilstat::builtin::lower
