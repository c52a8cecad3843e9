#include <cmath>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {

void run_interpolation(Wave& wave, const isa::Instruction& instruction) {
  const isa::Modifiers& mods = instruction.mods;
  if (wave.read(isa::m0).defined("M0") != wave.primitive_mask) throw Fault("M0 does not hold the primitive mask");
  if (mods.attribute >= wave.attributes.size()) throw Fault("the shader has {} attributes", wave.attributes.size());
  const Attribute& vertices = wave.attributes[mods.attribute][mods.channel];
  const auto difference = [&](unsigned vertex) { return as_float(vertices[vertex].bits) - as_float(vertices[0].bits); };
  const uint64_t lanes = wave.exec();
  Lanes& result = wave.write_vector(instruction.dst, lanes);

  if (instruction.op == isa::Op::v_interp_mov_f32) {
    const Value value =
        mods.offset == 2 ? vertices[0] : Value{float_bits(difference(1 + (mods.offset & 1))), vertices[0].undefined};
    return for_lanes(lanes, [&](unsigned lane) { result[lane] = value; });
  }
  const bool first = instruction.op == isa::Op::v_interp_p1_f32;
  const Lanes& weights = wave.read_vector(instruction.src[0], lanes);
  for_lanes(lanes, [&](unsigned lane) {
    const Value base = first ? vertices[0] : result[lane];
    const float sum = std::fmaf(difference(first ? 1 : 2), as_float(weights[lane].bits), as_float(base.bits));
    result[lane] = (base.undefined | weights[lane].undefined) != 0 ? undefined_dword : Value{float_bits(sum)};
  });
}

void run_export(Wave& wave, const isa::Instruction& instruction) {
  using namespace isa::export_target;
  const isa::Modifiers& mods = instruction.mods;
  const Queue queue = mods.target >= param0 ? Queue::Parameter : mods.target >= pos0 ? Queue::Position : Queue::Pixel;
  if (wave.exported_done && queue != Queue::Parameter) throw Fault("it follows the export that said `done`");
  const uint64_t lanes = wave.exec();
  wave.counters.issue(queue);
  wave.exported_done |= mods.done;
  if (mods.valid_mask) wave.valid_pixels = lanes;

  const auto [entry, is_new] = wave.exports.try_emplace(mods.target);
  Export& output = entry->second;
  if (!is_new) throw Fault("the target was exported before");
  output.mask = mods.mask;
  output.compressed = mods.compressed;
  output.lanes = lanes;
  for (unsigned i = 0; i < 4; ++i) {
    output.channels[i].fill(undefined_dword);
    if (!isa::exports_source(mods, i)) continue;
    const Lanes& source = wave.read_vector(instruction.src[i], lanes);
    for_lanes(lanes, [&](unsigned lane) { output.channels[i][lane] = source[lane]; });
    wave.counters.attach(queue, instruction.src[i], lanes);
  }
}

}  // namespace fossilstat::rdna::emulator
