#include <optional>

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Format;

uint64_t dword_at(uint64_t address) { return (address & low_bits(48)) / 4; }

class BufferDescriptor {
 public:
  BufferDescriptor(const Wave& wave, isa::Reg first) {
    for (unsigned i = 0; i < 4; ++i) words_[i] = wave.read(first + i).defined("the buffer descriptor");
    if (words_[3] >> 30 != 0) throw Fault("the descriptor is not a buffer's");
    if (words_[1] >> 31 != 0 || (words_[3] >> 23 & 1) != 0) throw Fault("the emulator lacks swizzled buffers");
  }

  uint32_t selectors() const { return words_[3] & 0xfff; }
  unsigned format() const { return words_[3] >> 12 & 127; }

  // The address of those bytes, unless they are out of bounds.
  std::optional<uint64_t> address(uint64_t index, uint64_t offset, unsigned bytes) const {
    const uint64_t stride = words_[1] >> 16 & 0x3fff, records = words_[2];
    const std::array<bool, 4> inside = {index < records && offset < stride, index < records, records != 0,
                                        offset + bytes <= records};
    if (!inside[words_[3] >> 28]) return std::nullopt;
    return (words_[0] | uint64_t{words_[1] & 0xffff} << 32) + index * stride + offset;
  }

 private:
  std::array<uint32_t, 4> words_{};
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
        index_(&wave - group.waves.data()),
        is_buffer_(op_.format == Format::Mubuf || op_.format == Format::Mtbuf),
        queue_(isa::result_dwords(in) != 0 ? Queue::VectorLoad : Queue::VectorStore) {}

  void run() {
    const uint64_t lanes = wave_.exec();
    const unsigned vector_source = is_buffer_ ? 1 : 0;
    const auto addresses = read_tuple(wave_, in_.src[vector_source], isa::source_dwords(in_, vector_source));
    const auto data = read_tuple(wave_, in_.src[3], isa::source_dwords(in_, 3));
    scalar_ = wave_.read_source(in_, vector_source + 1);
    if (is_buffer_ && lanes != 0) buffer_.emplace(wave_, in_.src[0]);
    number_ = wave_.counters.issue(queue_);

    std::array<Dwords, wave_size> results;
    for_lanes(lanes, [&](unsigned lane) {
      results[lane] = run_lane(lane, dwords_of(addresses, lane), dwords_of(data, lane));
    });
    for (unsigned i = 0; i < isa::result_dwords(in_); ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, queue_);
      for_lanes(lanes, [&](unsigned lane) { target[lane] = access_.loaded(results[lane][i], target[lane]); });
    }
  }

 private:
  Dwords run_lane(unsigned lane, const Dwords& address, const Dwords& data) {
    const Value any = {0, address[0].undefined | address[1].undefined | scalar_.undefined};
    // Only a global load can do harm by where it reads.
    if (any.undefined != 0 && op_.has(isa::flag::loads) && op_.format != Format::Global) return undefined_dwords;
    any.defined("the address");
    if (op_.format == Format::Scratch) return scratch(lane, address[0].bits + scalar_.bits + in_.mods.offset, data);
    if (op_.has(isa::flag::atomic)) {
      const auto place = locate(address, 0, access_.bytes);
      if (!place) return {};
      group_.stale_dwords.insert(dword_at(*place));
      return apply_atomic(op_, group_.memory.at(*place, access_.bytes), data);
    }
    return op_.name.find("format") == std::string_view::npos ? untyped(address, data) : typed(address, data);
  }

  std::optional<uint64_t> locate(const Dwords& address, unsigned at, unsigned bytes) const {
    if (!is_buffer_) return scalar_.bits + address[0].joined(address[1]).bits + in_.mods.offset + at;
    const uint32_t offset = address[in_.mods.idxen].bits + in_.mods.offset;
    return buffer_->address(in_.mods.idxen ? address[0].bits : 0, offset + scalar_.bits + at, bytes);
  }

  // Each dword is checked against the bounds by itself.
  Dwords untyped(const Dwords& address, const Dwords& data) {
    Dwords result;
    const unsigned step = std::min(access_.bytes, 4U);
    for (unsigned at = 0; at < access_.bytes; at += step) {
      const auto place = locate(address, at, step);
      if (!place) continue;
      const std::span<uint8_t> bytes = group_.memory.at(*place, step);
      if (op_.has(isa::flag::stores)) {
        write_number(bytes, access_.stored(data[at / 4]).defined("the data"));
        group_.visibility.store(index_, *place, queue_, number_);
        group_.stale_dwords.insert(dword_at(*place));
      } else {
        group_.visibility.check_load(index_, *place);
        result[at / 4] = {read_number(bytes)};
      }
    }
    return result;
  }

  Dwords typed(const Dwords& address, const Dwords& data) {
    const bool own_format = op_.format == Format::Mtbuf;
    const isa::BufferFormat format = known_format(own_format ? in_.mods.format : buffer_->format());
    const auto place = locate(address, 0, format.bytes());
    Texel texel{};
    if (op_.has(isa::flag::stores)) {
      for (unsigned i = 0; i < format.channels(); ++i) texel[i] = data[i].defined("the data");
      if (place) pack_texel(format, texel, group_.memory.at(*place, format.bytes()));
      return {};
    }
    if (place) texel = unpack_texel(format, group_.memory.at(*place, format.bytes()));
    if (!own_format) texel = swizzled(texel, buffer_->selectors(), one_of(format));
    return {{{texel[0]}, {texel[1]}, {texel[2]}, {texel[3]}}};
  }

  Dwords scratch(unsigned lane, uint32_t offset, const Dwords& data) {
    if (wave_.flat_scratch[0].joined(wave_.flat_scratch[1]).defined("FLAT_SCRATCH") != wave_.scratch_address)
      throw Fault("FLAT_SCRATCH does not point at the wave's scratch memory");
    const size_t size = wave_.scratch.size() / wave_size;
    const std::span<Value> own = std::span(wave_.scratch).subspan(lane * size, size);
    Dwords result;
    const unsigned step = std::min(access_.bytes, 4U);
    for (unsigned at = 0; at < access_.bytes; at += step) {
      if (op_.has(isa::flag::stores))
        write_bytes(own, offset + at, step, access_.stored(data[at / 4]));
      else
        result[at / 4] = read_bytes(own, offset + at, step);
    }
    return result;
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  const Access access_;
  Workgroup& group_;
  size_t index_;
  bool is_buffer_;
  Queue queue_;
  uint32_t number_ = 0;
  Value scalar_;
  std::optional<BufferDescriptor> buffer_;
};

}  // namespace

void run_scalar_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  const isa::OpInfo& op = isa::info(instruction.op);
  if (op.result == isa::Type::None) return group.stale_dwords.clear();  // it invalidates the cache
  std::array<Value, 16> results;
  if (op.source_count != 0) {
    const Value offset = wave.read(instruction.src[1]);
    const bool is_buffer = op.sources[0] == isa::Type::B128;
    for (unsigned i = 0; i < isa::dwords(op.result); ++i) {
      const uint64_t at = (offset.bits + instruction.mods.offset + 4 * i) & ~uint64_t{3};
      const std::optional<uint64_t> address = is_buffer ? BufferDescriptor(wave, instruction.src[0]).address(0, at, 4)
                                                        : wave.read(instruction.src[0], 2).defined("the address") + at;
      if (!is_buffer) offset.defined("the offset");
      if (offset.undefined != 0 || (address && group.stale_dwords.contains(dword_at(*address))))
        results[i] = undefined_dword;
      else if (address)
        results[i] = {read_number(group.memory.at(*address & ~uint64_t{3}, 4))};
    }
  }
  wave.counters.issue(Queue::ScalarLoad);
  for (unsigned i = 0; i < isa::dwords(op.result); ++i) wave.load_scalar(instruction.dst + i, results[i]);
}

void run_vector_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group) {
  if (isa::info(instruction.op).source_count != 0) MemoryUnit(wave, instruction, group).run();
}

}  // namespace fossilstat::rdna::emulator
