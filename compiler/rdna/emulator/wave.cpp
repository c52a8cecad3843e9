#include "compiler/rdna/emulator/wave.h"

#include <utility>

namespace fossilstat::rdna::emulator {

namespace {
constexpr Lanes unwritten_lanes = [] {
  Lanes lanes;
  lanes.fill(undefined_dword);
  return lanes;
}();
}  // namespace

void FloatMode::set_rounding(unsigned bits) {
  rounding_32 = static_cast<Rounding>(bits & 3);
  rounding_16_64 = static_cast<Rounding>(bits >> 2 & 3);
}

// Sources and results have a bit each, which no compiler sets apart.
void FloatMode::set_denormals(unsigned bits) {
  keep_denormals_32 = (bits & 3) != 0;
  keep_denormals_16_64 = (bits & 12) != 0;
}

uint64_t Value::defined(std::string_view use) const {
  if (undefined != 0) throw Fault("{} is undefined (bits {:#x})", use, undefined);
  return bits;
}

Wave::Wave(unsigned vgpr_count, unsigned scratch_bytes_per_lane, unsigned lane_count)
    : size(lane_count), scratch((scratch_bytes_per_lane + 3) / 4 * size, undefined_dword) {
  scalars_.fill(undefined_dword);
  vectors_.assign(vgpr_count, unwritten_lanes);
}

Value Wave::read(isa::Reg reg, unsigned dwords) const {
  if (reg == isa::null || !reg.present()) return {};
  if (reg == isa::scc) return scc;
  counters.check_read(reg, all_lanes);
  if (dwords != 2) return scalars_.at(reg.code);
  counters.check_read(reg + 1, all_lanes);
  return scalars_.at(reg.code).joined(scalars_.at(reg.code + 1));
}

void Wave::write(isa::Reg reg, Value value, unsigned dwords) {
  if (reg == isa::null) return;
  for (unsigned i = 0; i < dwords; ++i) {
    counters.check_write(reg + i, all_lanes);
    scalars_.at(reg.code + i) = value.dword(i);
  }
}

Value Wave::read_source(const isa::Instruction& instruction, unsigned source) const {
  const isa::Reg reg = instruction.src[source];
  const isa::Type type = isa::info(instruction.op).sources[source];
  if (reg == isa::literal) return {isa::literal_value(instruction.literal, type)};
  return reg.is_inline() ? Value{isa::inline_value(reg, type)} : read(reg, isa::dwords(type, size));
}

void Wave::add_shared_vgprs() {
  unmirrored_.resize(8);
  vectors_.resize(vectors_.size() + unmirrored_.size(), unwritten_lanes);
}

Lanes& Wave::vector(isa::Reg reg, uint64_t written_lanes) {
  if (reg.code - 256U >= vectors_.size())
    throw Fault("v{} is beyond the wave's {} VGPRs", reg.index(), vectors_.size());
  Lanes& lanes = vectors_[reg.index()];
  if (written_lanes != 0) last_written_lanes_[reg.index()] = written_lanes;
  if (const size_t from_end = vectors_.size() - 1 - reg.index(); from_end < unmirrored_.size())
    for_lanes(std::exchange(unmirrored_[from_end], written_lanes),
              [&](unsigned lane) { lanes[lane ^ 32] = lanes[lane]; });
  return lanes;
}

const Lanes& Wave::read_vector(isa::Reg reg, uint64_t lanes) {
  counters.check_read(reg, lanes);
  // Some compilers name any register at all for an undefined operand.
  return model.tolerant && reg.index() >= vectors_.size() ? unwritten_lanes : vector(reg, 0);
}

Lanes& Wave::write_vector(isa::Reg reg, uint64_t lanes) {
  counters.check_write(reg, lanes);
  return vector(reg, lanes);
}

Lanes& Wave::load_vector(isa::Reg reg, Queue queue, bool through_sampler) {
  counters.attach(queue, reg, exec(), through_sampler);
  return vector(reg, exec());
}

void Wave::load_scalar(isa::Reg reg, Value value) {
  counters.attach(Queue::ScalarLoad, reg, all_lanes);
  scalars_.at(reg.code) = value;
}

void Wave::stray_by(Value value, std::string_view use) {
  if (!model.tolerant) value.defined(use);
  stray(Fault("{} is undefined", use));
}

void Wave::stray(const Fault& fault) {
  if (!model.tolerant) throw Fault(fault);
  if (!strayed) strayed = {fault.what(), static_cast<uint32_t>(trace.size() - 1)};
}

Value Wave::garbled(Value value, unsigned lane) const {
  if (model.garbles) value.bits = float_bits(signed_fraction(scramble(model.seed + lane)));
  return value;
}

}  // namespace fossilstat::rdna::emulator
