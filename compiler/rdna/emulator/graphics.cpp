#include <cmath>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {

void run_interpolation(Wave& wave, const isa::Instruction& instruction) {
  using isa::Op;
  const isa::Modifiers& mods = instruction.mods;
  if (wave.need(wave.read(isa::m0), "M0") != wave.primitive_mask) throw Fault("M0 does not hold the primitive mask");
  if (mods.attribute >= wave.attributes.size()) throw Fault("the shader has {} attributes", wave.attributes.size());
  const Attribute& vertices = wave.attributes[mods.attribute][mods.channel];
  const bool is_narrow = instruction.op == Op::v_interp_p1ll_f16 || instruction.op == Op::v_interp_p2_f16;
  const auto at_vertex = [&](unsigned vertex) -> float {
    return is_narrow ? half_value(vertices[vertex].bits >> 16 * mods.high_half) : as_float(vertices[vertex].bits);
  };
  const uint64_t lanes = wave.exec();
  Lanes& result = wave.write_vector(instruction.dst, lanes);

  if (instruction.op == Op::v_interp_mov_f32) {
    const Value value = mods.offset == 2
                            ? vertices[0]
                            : Value{float_bits(at_vertex(1 + (mods.offset & 1)) - at_vertex(0)), vertices[0].undefined};
    return for_lanes(lanes, [&](unsigned lane) { result[lane] = value; });
  }
  const bool first = instruction.op == Op::v_interp_p1_f32 || instruction.op == Op::v_interp_p1ll_f16;
  const Lanes& weights = wave.read_vector(instruction.src[0], lanes);
  const Lanes& so_far = instruction.src[1].present() ? wave.read_vector(instruction.src[1], lanes) : result;
  const Value start = {float_bits(at_vertex(0)), vertices[0].undefined};
  const float slope = at_vertex(first ? 1 : 2) - at_vertex(0);
  for_lanes(lanes, [&](unsigned lane) {
    const Value base = first ? start : so_far[lane];
    const float sum = std::fmaf(slope, as_float(weights[lane].bits), as_float(base.bits));
    const uint64_t undefined = (base.undefined | weights[lane].undefined) != 0 ? undefined_dword.undefined : 0;
    if (instruction.op == Op::v_interp_p2_f16)
      result[lane] = result[lane].with_field({half_bits(sum, wave.float_mode.rounding_16_64), undefined},
                                             mods.op_sel != 0 ? 16 : 0, 16);
    else
      result[lane] = {float_bits(sum), undefined};
  });
}

void run_export(Wave& wave, const isa::Instruction& instruction) {
  using namespace isa::export_target;
  const isa::Modifiers& mods = instruction.mods;
  const Queue queue = mods.target >= param0 ? Queue::Parameter : mods.target >= pos0 ? Queue::Position : Queue::Pixel;
  const bool stands_apart = mods.target >= prim;
  if (wave.exported_done && !stands_apart) throw Fault("it follows the export that said `done`");
  const uint64_t lanes = wave.exec();
  wave.counters.issue(queue);
  wave.counters.attach(queue, isa::exec, all_lanes);
  wave.exported_done |= mods.done && !stands_apart;
  if (mods.valid_mask && queue == Queue::Pixel) wave.valid_pixels = lanes;

  const auto [entry, is_new] = wave.exports.try_emplace(mods.target);
  Export& output = entry->second;
  if (!is_new) throw Fault("the target was exported before");
  output.mask = mods.mask;
  output.compressed = mods.compressed;
  output.lanes = lanes;
  output.step = wave.trace.size() - 1;
  for (unsigned i = 0; i < 4; ++i) {
    output.channels[i].fill(undefined_dword);
    if (!isa::exports_source(mods, i)) continue;
    const Lanes& source = wave.read_vector(instruction.src[i], lanes);
    for_lanes(lanes, [&](unsigned lane) { output.channels[i][lane] = source[lane]; });
    wave.counters.attach(queue, instruction.src[i], lanes);
  }
}

}  // namespace fossilstat::rdna::emulator
