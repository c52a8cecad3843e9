#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

unsigned swizzle_source(unsigned pattern, unsigned lane) {
  if (pattern >= 0xc000) throw Fault("the emulator lacks this swizzle mode");
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

class SharedUnit {
 public:
  SharedUnit(Wave& wave, const isa::Instruction& in, Workgroup& group)
      : wave_(wave), in_(in), op_(isa::info(in.op)), access_(op_), group_(group), lanes_(wave.exec()) {
    for (unsigned i = 0; i < op_.source_count; ++i)
      sources_[i] = read_tuple(wave, in.src[i], isa::source_dwords(in, i));
    number_ = wave.counters.issue(Queue::Shared);
  }

  void run() {
    const bool crosses_lanes = !op_.has(isa::flag::loads | isa::flag::stores | isa::flag::atomic);
    for_lanes(lanes_, [&](unsigned lane) {
      crosses_lanes ? cross(lane) : op_.has(isa::flag::atomic) ? atomic(lane) : move(lane);
    });
    for (unsigned i = 0; i < isa::result_dwords(in_); ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, Queue::Shared);
      for_lanes(lanes_, [&](unsigned lane) { target[lane] = access_.loaded(results_[lane][i], target[lane]); });
    }
  }

 private:
  // In wave64 these stay within each half of the wave, and read an inactive lane as zero.
  void cross(unsigned lane) {
    const Value address = sources_[0][0][lane];
    const unsigned other = in_.op == Op::ds_swizzle_b32 ? swizzle_source(in_.mods.offset, lane)
                                                        : (lane & 32) | ((address.bits + in_.mods.offset) / 4 & 31);
    const Lanes& data = sources_[op_.source_count - 1][0];
    if (in_.op == Op::ds_permute_b32)
      results_[other][0] = data[lane];
    else if (in_.op == Op::ds_bpermute_b32 && address.undefined != 0)
      results_[lane][0] = undefined_dword;
    else if ((lanes_ >> other & 1) != 0)
      results_[lane][0] = data[other];
  }

  static uint32_t aligned(uint32_t address, unsigned bytes) {
    if (address % std::bit_ceil(bytes) != 0) throw Fault("address {} is not aligned", address);
    return address;
  }

  void move(unsigned lane) {
    const Value base = sources_[0][0][lane];
    const bool stores = op_.has(isa::flag::stores), paired = op_.has(isa::flag::two_offsets);
    if (!stores && base.undefined != 0) {
      results_[lane] = undefined_dwords;
      return;
    }
    const unsigned bytes = access_.bytes / (paired && !stores ? 2 : 1), step = std::min(bytes, 4U);
    const unsigned stride = !paired ? 1 : op_.name.find("st64") == std::string_view::npos ? bytes : 64 * bytes;
    const size_t index = &wave_ - group_.waves.data();
    for (unsigned part = 0; part < 1U + paired; ++part) {
      const uint32_t address =
          aligned(base.defined("the address") + stride * (part == 0 ? in_.mods.offset : in_.mods.offset1), bytes);
      for (unsigned at = 0; at < bytes; at += step) {
        if (stores) {
          write_bytes(group_.shared, address + at, step, access_.stored(sources_[1 + part][at / 4][lane]));
          group_.visibility.store(index, address + at, Queue::Shared, number_);
        } else {
          group_.visibility.check_load(index, address + at);
          results_[lane][(part * bytes + at) / 4] = read_bytes(group_.shared, address + at, step);
        }
      }
    }
  }

  // Unlike the other units' exchanges, ds_cmpst has the value to compare with first.
  void atomic(unsigned lane) {
    const unsigned bytes = access_.bytes;
    const uint32_t address = aligned(sources_[0][0][lane].defined("the address") + in_.mods.offset, bytes);
    const auto operand = [&](unsigned source) {
      const Dwords dwords = dwords_of(sources_[source], lane);
      return dwords[0].joined(dwords[1]).defined("the data");
    };
    Dwords& old = results_[lane];
    for (unsigned at = 0; at < bytes; at += 4) old[at / 4] = read_bytes(group_.shared, address + at, 4);
    const Value before = old[0].joined(old[1]);
    const bool replaces = op_.name.starts_with("ds_wrxchg");
    const Value after = {atomic_result(op_, 8 * bytes, before.bits, operand(op_.source_count - 1), operand(1)),
                         before.undefined != 0 && !replaces ? all_lanes : 0};
    for (unsigned at = 0; at < bytes; at += 4) write_bytes(group_.shared, address + at, 4, after.dword(at / 4));
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  const Access access_;
  Workgroup& group_;
  uint64_t lanes_;
  uint32_t number_ = 0;
  std::array<std::vector<Lanes>, 3> sources_;
  std::array<Dwords, wave_size> results_;
};

}  // namespace

void run_shared_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  SharedUnit(wave, instruction, group).run();
}

}  // namespace fossilstat::rdna::emulator
