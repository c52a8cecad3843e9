#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

unsigned rotation_source(unsigned pattern, unsigned lane) {
  if (pattern >= 0xe000) throw lacks("this swizzle mode");
  const unsigned kept = (pattern & 31) | 32, distance = pattern >> 5 & 31;
  return (lane & kept) | (((pattern & 0x400) != 0 ? lane - distance : lane + distance) & 63 & ~kept);
}

unsigned swizzle_source(unsigned pattern, unsigned lane) {
  if (pattern >= 0xc000) return rotation_source(pattern, lane);
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

class SharedUnit {
 public:
  SharedUnit(Wave& wave, const isa::Instruction& in, Workgroup& group)
      : wave_(wave),
        in_(in),
        op_(isa::info(in.op)),
        access_(op_),
        group_(group),
        memory_(in.mods.gds ? group.global_shared : group.shared),
        lanes_(wave.exec()) {
    for (unsigned i = 0; i < op_.source_count; ++i)
      sources_[i] = read_tuple(wave, in.src[i], isa::source_dwords(in, i));
    wave.counters.issue(Queue::Shared);
    if (in.mods.gds) lock_sources();
    if (op_.has(isa::flag::two_offsets)) {
      part_bytes_ /= op_.has(isa::flag::loads) ? 2 : 1;
      stride_ = op_.name.find("st64") == std::string_view::npos ? part_bytes_ : 64 * part_bytes_;
    }
  }

  void run() {
    if (op_.source_count == 0) {
      count_lanes();
    } else if (op_.has(isa::flag::atomic)) {
      const Atomic operation(op_, 8 * access_.bytes);
      for_lanes(lanes_, [&](unsigned lane) { atomic(lane, operation); });
    } else {
      for_lanes(lanes_,
                [&](unsigned lane) { op_.has(isa::flag::loads | isa::flag::stores) ? move(lane) : cross(lane); });
    }
    for (unsigned i = 0; i < isa::result_dwords(in_); ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, Queue::Shared);
      for_lanes(lanes_, [&](unsigned lane) { target[lane] = access_.loaded(results_[lane][i], target[lane]); });
    }
  }

 private:
  // GDS reads its operands as late as an export does. M0 holds the base of the part that the wave may use.
  void lock_sources() {
    base_ = wave_.need(wave_.read(isa::m0), "M0") >> 16;
    wave_.counters.issue(Queue::GlobalShared);
    wave_.counters.attach(Queue::GlobalShared, isa::exec, all_lanes);
    for (unsigned i = 0; i < op_.source_count; ++i)
      for (unsigned at = 0; at < sources_[i].size(); ++at)
        wave_.counters.attach(Queue::GlobalShared, in_.src[i] + at, lanes_);
  }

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
    else
      results_[lane][0] = lane_of(lanes_, other) ? data[other] : wave_.garbled({}, lane);
  }

  // Drivers switch unaligned access on, but our own compiler does not count on that.
  uint32_t checked(uint32_t address, unsigned bytes) const {
    if (!wave_.model.tolerant && address % std::bit_ceil(bytes) != 0) throw Fault("address {} is not aligned", address);
    return base_ + address;
  }

  // The hardware reads zero beyond the end, and drops writes.
  Value read(uint32_t address, unsigned bytes) const {
    return wave_.model.tolerant && address >= memory_.size() ? wave_.garbled({}, 0).field(0, 8 * bytes)
                                                             : memory_.read(address, bytes);
  }
  void write(uint32_t address, unsigned bytes, Value value) {
    if (!memory_.write(address, bytes, value) && !wave_.model.tolerant)
      throw Fault("offset {} is beyond the {} bytes it was given", address, memory_.size());
  }

  void move(unsigned lane) {
    const Value base = sources_[0][0][lane];
    const bool stores = op_.has(isa::flag::stores);
    if (!stores && base.undefined != 0) {
      results_[lane] = undefined_dwords;
      return;
    }
    const unsigned step = std::min(part_bytes_, 4U);
    for (unsigned part = 0; part < 1U + op_.has(isa::flag::two_offsets); ++part) {
      const uint32_t address = checked(
          wave_.need(base, "the address") + stride_ * (part == 0 ? in_.mods.offset : in_.mods.offset1), part_bytes_);
      for (unsigned at = 0; at < part_bytes_; at += step) {
        if (stores) {
          write(address + at, step, access_.stored(sources_[1 + part][at / 4][lane]));
          if (!in_.mods.gds) group_.visibility.store(wave_, lane, Queue::Shared, address + at, step);
        } else {
          if (!in_.mods.gds) group_.visibility.check_load(wave_, lane, Queue::Shared, address + at, step);
          results_[lane][(part * part_bytes_ + at) / 4] = read(address + at, step);
        }
      }
    }
  }

  // Unlike the other units' exchanges, ds_cmpst has the value to compare with first.
  void atomic(unsigned lane, const Atomic& operation) {
    const unsigned bytes = access_.bytes;
    const uint32_t address = checked(wave_.need(sources_[0][0][lane], "the address") + in_.mods.offset, bytes);
    const auto operand = [&](unsigned source) {
      const Dwords dwords = dwords_of(sources_[source], lane);
      return dwords[0].joined(dwords[1]);
    };
    Dwords& old = results_[lane];
    for (unsigned at = 0; at < bytes; at += 4) old[at / 4] = read(address + at, 4);
    const Value after = operation.apply(old[0].joined(old[1]), operand(op_.source_count - 1), operand(1));
    for (unsigned at = 0; at < bytes; at += 4) write(address + at, 4, after.dword(at / 4));
  }

  // ds_append and ds_consume change a counter by the number of active lanes. In LDS, M0 holds its address.
  void count_lanes() {
    const uint32_t address =
        checked((in_.mods.gds ? 0 : wave_.need(wave_.read(isa::m0), "M0") & 0xffff) + in_.mods.offset, 4);
    const Value old = read(address, 4);
    const int change = in_.op == Op::ds_append ? std::popcount(lanes_) : -std::popcount(lanes_);
    write(address, 4, {old.bits + change, old.undefined});
    results_.fill({old});
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  const Access access_;
  Workgroup& group_;
  LocalMemory& memory_;
  uint64_t lanes_;
  unsigned part_bytes_ = access_.bytes, stride_ = 1;
  uint32_t base_ = 0;
  std::array<std::vector<Lanes>, 3> sources_;
  std::array<Dwords, max_lanes> results_;
};

}  // namespace

void run_shared_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  SharedUnit(wave, instruction, group).run();
}

}  // namespace fossilstat::rdna::emulator
