#include <algorithm>
#include <optional>

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Format;

constexpr unsigned four_floats = 77;  // a format

class BufferDescriptor {
 public:
  // A tolerant model takes any words for a descriptor, as the hardware does.
  BufferDescriptor(Wave& wave, isa::Reg first) : tolerant_(wave.model.tolerant) {
    for (unsigned i = 0; i < 4; ++i) words_[i] = wave.need(wave.read(first + i), "the buffer descriptor");
    if (words_[3] >> 30 != 0 && !tolerant_) throw Fault("the descriptor is not a buffer's");
  }

  uint32_t selectors() const { return words_[3] & 0xfff; }
  isa::BufferFormat format() const {
    const unsigned number = words_[3] >> 12 & 127;
    return known_format(tolerant_ && !isa::buffer_format(number) ? four_floats : number);
  }
  bool adds_lane() const { return (words_[3] >> 23 & 1) != 0; }

  // The address of those bytes, unless they are out of bounds.
  std::optional<uint64_t> address(uint64_t index, uint64_t offset, uint64_t scalar_offset, unsigned bytes) const {
    const uint64_t stride = words_[1] >> 16 & 0x3fff, records = words_[2];
    const bool swizzles = words_[1] >> 31 != 0;
    const std::array<bool, 4> inside = {index < records && offset < stride, index < records, records != 0,
                                        swizzles && stride != 0 ? index < records && offset + bytes <= stride
                                                                : offset + scalar_offset + bytes <= records};
    if (!inside[words_[3] >> 28 & 3]) return std::nullopt;
    const uint64_t base = (words_[0] | uint64_t{words_[1] & 0xffff} << 32) + scalar_offset;
    if (!swizzles) return (base + index * stride + offset) & address_mask;
    // The same dword of neighbouring records lies together.
    const uint64_t group = 8 << (words_[3] >> 21 & 3);
    return (base + (index / group * stride + offset / 4 * 4) * group + index % group * 4 + offset % 4) & address_mask;
  }

 private:
  std::array<uint32_t, 4> words_{};
  bool tolerant_;
};

// Buffer, global and scratch instructions.
class MemoryUnit {
 public:
  MemoryUnit(Wave& wave, const isa::Instruction& in, Workgroup& group)
      : wave_(wave),
        in_(in),
        op_(isa::info(in.op)),
        access_(op_),
        group_(group),
        is_buffer_(op_.format == Format::Mubuf || op_.format == Format::Mtbuf),
        is_typed_(op_.name.find("format") != std::string_view::npos),
        channels_(op_.name.size() - op_.name.rfind('_') - 1),
        queue_(isa::result_dwords(in) != 0 ? Queue::VectorLoad : Queue::VectorStore) {}

  void run() {
    const uint64_t lanes = wave_.exec();
    const unsigned vector_source = is_buffer_ ? 1 : 0;
    const auto addresses = read_tuple(wave_, in_.src[vector_source], isa::source_dwords(in_, vector_source));
    const auto data = read_tuple(wave_, in_.src[3], isa::source_dwords(in_, 3));
    scalar_ = wave_.read_source(in_, vector_source + 1);
    if (is_buffer_ && lanes != 0) buffer_.emplace(wave_, in_.src[0]);
    if (is_typed_ && lanes != 0)
      format_ = op_.format == Format::Mtbuf ? known_format(in_.mods.format) : buffer_->format();
    if (op_.has(isa::flag::atomic)) atomic_.emplace(op_, 8 * access_.bytes);
    wave_.counters.issue(queue_);

    std::array<Dwords, max_lanes> results;
    for_lanes(lanes, [&](unsigned lane) {
      results[lane] = run_lane(lane, dwords_of(addresses, lane), dwords_of(data, lane));
    });
    const unsigned size = isa::result_dwords(in_);
    for (unsigned i = 0; i < size; ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, queue_);
      for_lanes(lanes, [&](unsigned lane) {
        // The dword that tfe adds says that everything was resident.
        target[lane] = i == size - in_.mods.tfe   ? Value{}
                       : !is_typed_               ? access_.loaded(results[lane][i], target[lane])
                       : access_.keeps_other_half ? pack_halves(results[lane], channels_, i, target[lane])
                                                  : results[lane][i];
      });
    }
  }

 private:
  Dwords run_lane(unsigned lane, const Dwords& address, const Dwords& data) {
    const Value any = {0, address[0].undefined | address[1].undefined | scalar_.undefined};
    // Only a global load can do harm by where it reads.
    if (any.undefined != 0 && op_.has(isa::flag::loads) && op_.format != Format::Global) return undefined_dwords;
    wave_.need(any, "the address");
    if (op_.format == Format::Scratch) return scratch(lane, address[0].bits + scalar_.bits + in_.mods.offset, data);
    if (atomic_) return atomic(lane, address, data);
    return is_typed_ ? typed(lane, address, data) : untyped(lane, address, data);
  }

  std::optional<uint64_t> locate(unsigned lane, const Dwords& address, unsigned at, unsigned bytes) const {
    if (!is_buffer_) return (scalar_.bits + address[0].joined(address[1]).bits + in_.mods.offset + at) & address_mask;
    const uint32_t offset = address[in_.mods.idxen].bits + in_.mods.offset;
    const uint64_t index = (in_.mods.idxen ? address[0].bits : 0) + (buffer_->adds_lane() ? lane : 0);
    return buffer_->address(index, uint64_t{offset} + at, scalar_.bits, bytes);
  }

  Value load(uint64_t address, unsigned bytes, unsigned lane, unsigned dword) {
    group_.visibility.check_load(wave_, lane, queue_, address, bytes);
    return group_.world.load(address, bytes, {wave_, in_, lane, dword});
  }
  void store(uint64_t address, unsigned bytes, Value value, unsigned lane, unsigned dword) {
    group_.world.store(address, bytes, value, {wave_, in_, lane, dword});
    group_.visibility.store(wave_, lane, queue_, address, bytes);
  }

  // Each dword is checked against the bounds by itself.
  Dwords untyped(unsigned lane, const Dwords& address, const Dwords& data) {
    Dwords result;
    const unsigned step = std::min(access_.bytes, 4U);
    for (unsigned at = 0; at < access_.bytes; at += step) {
      const auto place = locate(lane, address, at, step);
      if (op_.has(isa::flag::loads))
        result[at / 4] = place ? load(*place, step, lane, at / 4) : wave_.garbled({}, lane).field(0, 8 * step);
      else if (place)
        store(*place, step, access_.stored(data[at / 4]), lane, at / 4);
    }
    return result;
  }

  Dwords atomic(unsigned lane, const Dwords& address, const Dwords& data) {
    const auto place = locate(lane, address, 0, access_.bytes);
    Dwords old;
    for (unsigned i = 0; place && i < access_.bytes / 4; ++i)
      old[i] = group_.world.load(*place + 4 * i, 4, {wave_, in_, lane, i});
    const Value after = atomic_result(*atomic_, access_.bytes, old[0].joined(old[1]), data);
    for (unsigned i = 0; place && i < access_.bytes / 4; ++i) {
      group_.world.store(*place + 4 * i, 4, after.dword(i), {wave_, in_, lane, i});
      group_.visibility.change_atomically(*place + 4 * i);
    }
    return old;
  }

  // A channel that is a dword by itself is undefined by itself.
  bool is_undefined(const Dwords& dwords, unsigned i) const {
    if (format_.bits[0] == 32) return dwords[i].undefined != 0;
    return std::any_of(dwords.begin(), dwords.begin() + format_.channels(),
                       [](Value each) { return each.undefined != 0; });
  }

  Dwords typed(unsigned lane, const Dwords& address, Dwords data) {
    const unsigned step = std::min(format_.bytes(), 4U), count = format_.bytes() / step;
    const auto place = locate(lane, address, 0, format_.bytes());
    Texel stored{}, texel{};
    const std::span bytes(reinterpret_cast<uint8_t*>(stored.data()), sizeof stored);
    if (op_.has(isa::flag::stores)) {
      if (access_.keeps_other_half) data = unpack_halves(data);
      for (unsigned i = 0; i < channels_; ++i)
        texel[i] = (access_.keeps_other_half ? widened(data[i], format_) : data[i]).bits;
      pack_texel(format_, texel, bytes);
      for (unsigned i = 0; place && i < count; ++i)
        store(*place + 4 * i, step, {stored[i], is_undefined(data, i) ? low_bits(8 * step) : 0}, lane, i);
      return {};
    }
    Dwords loaded, result;
    for (unsigned i = 0; place && i < count; ++i) stored[i] = (loaded[i] = load(*place + 4 * i, step, lane, i)).bits;
    if (place) texel = unpack_texel(format_, bytes);
    if (op_.format != Format::Mtbuf) texel = swizzled(texel, buffer_->selectors(), one_of(format_));
    for (unsigned i = 0; i < channels_; ++i) {
      result[i] = {texel[i], is_undefined(loaded, i) ? undefined_dword.undefined : 0};
      if (access_.keeps_other_half) result[i] = narrowed(result[i], one_of(format_) == 1);
    }
    return result;
  }

  Dwords scratch(unsigned lane, uint32_t offset, const Dwords& data) {
    const uint64_t base = wave_.need(wave_.flat_scratch[0].joined(wave_.flat_scratch[1]), "FLAT_SCRATCH");
    const unsigned step = std::min(access_.bytes, 4U);
    if (!wave_.model.tolerant && base != wave_.scratch_address)
      throw Fault("FLAT_SCRATCH does not point at the wave's scratch memory");
    if (!wave_.model.tolerant && offset % step != 0) throw Fault("offset {} is not aligned", offset);
    const size_t size = wave_.scratch.size() / wave_.size;
    const std::span<Value> own = std::span(wave_.scratch).subspan(lane * size, size);
    Dwords result;
    for (unsigned at = 0; at < access_.bytes; at += step) {
      if (op_.has(isa::flag::loads))
        result[at / 4] = read_bytes(own, offset + at, step);
      else if (!write_bytes(own, offset + at, step, access_.stored(data[at / 4])) && !wave_.strayed)
        wave_.stray(Fault("offset {} is beyond the {} bytes it was given", offset + at, 4 * size));
    }
    return result;
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  const Access access_;
  Workgroup& group_;
  bool is_buffer_, is_typed_;
  unsigned channels_;  // of a typed instruction, whose name ends in them
  Queue queue_;
  Value scalar_;
  std::optional<BufferDescriptor> buffer_;
  isa::BufferFormat format_;
  std::optional<Atomic> atomic_;
};

}  // namespace

void run_scalar_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  const isa::OpInfo& op = isa::info(instruction.op);
  if (op.result == isa::Type::None) return group.visibility.invalidate_scalar_cache();
  std::array<Value, 16> results;  // a clock reads as zero
  if (op.source_count != 0) {
    const Value offset = wave.read(instruction.src[1]);
    std::optional<BufferDescriptor> buffer;
    if (op.sources[0] == isa::Type::B128) buffer.emplace(wave, instruction.src[0]);
    const uint64_t base = buffer ? 0 : wave.need(wave.read(instruction.src[0], 2), "the address");
    if (!buffer) wave.need(offset, "the offset");
    for (unsigned i = 0; i < isa::dwords(op.result); ++i) {
      const uint64_t at = (offset.bits + instruction.mods.offset + 4 * i) & ~uint64_t{3};
      const std::optional<uint64_t> address = buffer ? buffer->address(0, at, 0, 4) : (base + at) & address_mask;
      if (offset.undefined != 0 || (address && !instruction.mods.glc && group.visibility.is_stale(*address)))
        results[i] = undefined_dword;
      else
        results[i] =
            address ? group.world.load(*address & ~uint64_t{3}, 4, {wave, instruction, 0, i}) : wave.garbled({}, 0);
    }
  }
  wave.counters.issue(Queue::ScalarLoad);
  for (unsigned i = 0; i < isa::dwords(op.result); ++i) wave.load_scalar(instruction.dst + i, results[i]);
}

void run_vector_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  if (isa::info(instruction.op).source_count != 0) MemoryUnit(wave, instruction, group).run();
}

}  // namespace fossilstat::rdna::emulator
