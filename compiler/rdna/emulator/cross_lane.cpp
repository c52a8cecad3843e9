#include "compiler/rdna/emulator/cross_lane.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Encoding;
using isa::Op;

// The lane that DPP reads, unless that is beyond the row.
std::optional<unsigned> dpp_source(const isa::Instruction& in, unsigned lane) {
  const unsigned control = in.mods.dpp_control, row = lane & ~15U, column = lane & 15, amount = control & 15;
  if (in.encoding == Encoding::Dpp8) return (lane & ~7U) | (control >> 3 * (lane & 7) & 7);
  if (control < isa::dpp::row_shl) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control & ~15U) {
    case isa::dpp::row_shl: return column + amount < 16 ? std::optional(lane + amount) : std::nullopt;
    case isa::dpp::row_shr: return column >= amount ? std::optional(lane - amount) : std::nullopt;
    case isa::dpp::row_ror: return row | ((column - amount) & 15);
    case isa::dpp::row_share: return row | amount;
    case isa::dpp::row_xmask: return lane ^ amount;
    default: break;
  }
  if (control != isa::dpp::row_mirror && control != isa::dpp::row_half_mirror)
    throw Fault("gfx10 has no such DPP control");
  return lane ^ (control == isa::dpp::row_mirror ? 15 : 7);
}

void read_lane(Wave& wave, const isa::Instruction& in, Value select) {
  const unsigned lane = select.bits & (wave.size - 1);
  const Value value = wave.read_vector(in.src[0], uint64_t{1} << lane)[lane];
  wave.write(in.dst, (select.undefined & (wave.size - 1)) != 0 ? undefined_dword : value);
}

void write_lane(Wave& wave, const isa::Instruction& in) {
  const unsigned lane = wave.need(wave.read_source(in, 1), "the lane") & (wave.size - 1);
  wave.write_vector(in.dst, uint64_t{1} << lane)[lane] = wave.read_source(in, 0);
}

void exchange_registers(Wave& wave, const isa::Instruction& in) {
  const uint64_t lanes = wave.exec();
  Lanes &first = wave.write_vector(in.dst, lanes), &second = wave.write_vector(in.src[0], lanes);
  for_lanes(lanes, [&](unsigned lane) { std::swap(first[lane], second[lane]); });
}

void permute_rows(Wave& wave, const isa::Instruction& in) {
  const uint64_t lanes = wave.exec();
  const uint64_t selectors =
      wave.need(wave.read_source(in, 1).dword(0).joined(wave.read_source(in, 2)), "the lane selector");
  const Lanes source = wave.read_vector(in.src[0], lanes);
  Lanes& result = wave.write_vector(in.dst, lanes);
  for_lanes(lanes, [&](unsigned lane) {
    const unsigned from =
        ((lane & ~15U) ^ (in.op == Op::v_permlanex16_b32 ? 16 : 0)) | (selectors >> 4 * (lane & 15) & 15);
    if (lane_of(lanes, from))
      result[lane] = source[from];
    else
      result[lane] = wave.garbled((in.mods.op_sel & 1) != 0   ? source[from]
                                  : (in.mods.op_sel & 2) != 0 ? Value{}
                                                              : result[lane],
                                  lane);
  });
}

}  // namespace

bool run_lane_instruction(Wave& wave, const isa::Instruction& instruction) {
  switch (instruction.op) {
    case Op::v_readfirstlane_b32:
      read_lane(wave, instruction, {std::countr_zero(wave.exec()) % max_lanes});
      return true;
    case Op::v_readlane_b32: read_lane(wave, instruction, wave.read_source(instruction, 1)); return true;
    case Op::v_writelane_b32: write_lane(wave, instruction); return true;
    case Op::v_swap_b32: exchange_registers(wave, instruction); return true;
    case Op::v_permlane16_b32:
    case Op::v_permlanex16_b32: permute_rows(wave, instruction); return true;
    default: return false;
  }
}

Lanes read_across(Wave& wave, const isa::Instruction& instruction, uint64_t& lanes) {
  const isa::Modifiers& mods = instruction.mods;
  const uint64_t active = lanes;
  const Lanes& source = wave.read_vector(instruction.src[0], active);
  Lanes result;
  for_lanes(active, [&](unsigned lane) {
    const std::optional<unsigned> from = dpp_source(instruction, lane);
    const bool readable = from && (lane_of(active, *from) || mods.fetch_inactive);
    if (readable) result[lane] = source[*from];
    if (from && !lane_of(active, *from)) result[lane] = wave.garbled(result[lane], lane);
    const bool masked = !lane_of(mods.row_mask, lane / 16) || !lane_of(mods.bank_mask, lane / 4 % 4);
    if (instruction.encoding == Encoding::Dpp && (masked || !(readable || mods.bound_control)))
      lanes &= ~(uint64_t{1} << lane);
  });
  return result;
}

}  // namespace fossilstat::rdna::emulator
