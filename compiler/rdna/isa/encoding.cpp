#include "compiler/rdna/isa/encoding.h"

#include <algorithm>

#include "core/error.h"

namespace fossilstat::rdna::isa {
namespace {

constexpr unsigned max_dwords = 5;
constexpr uint32_t sdwa_marker = 249, dpp_marker = 250, dpp8_marker = 233, dpp8_fetching_marker = 234;

// How a format is told from the others, and where its opcode lies. Longer prefixes come first.
struct Frame {
  Format format;
  uint32_t prefix, prefix_mask;
  uint8_t code_shift, code_width, dwords;
  int8_t last_code_bit = -1;  // where it lies apart from the others
};
constexpr std::array<Frame, 19> frames = {{
    {Format::Sop1, 0xbe800000, 0xff800000, 8, 8, 1},       {Format::Sopc, 0xbf000000, 0xff800000, 16, 7, 1},
    {Format::Sopp, 0xbf800000, 0xff800000, 16, 7, 1},      {Format::Sopk, 0xb0000000, 0xf0000000, 23, 5, 1},
    {Format::Sop2, 0x80000000, 0xc0000000, 23, 7, 1},      {Format::Vop1, 0x7e000000, 0xfe000000, 9, 8, 1},
    {Format::Vopc, 0x7c000000, 0xfe000000, 17, 8, 1},      {Format::Vop2, 0x00000000, 0x80000000, 25, 6, 1},
    {Format::Vop3, 0xd4000000, 0xfc000000, 16, 10, 2},     {Format::Vop3p, 0xcc000000, 0xff800000, 16, 7, 2},
    {Format::Smem, 0xf4000000, 0xfc000000, 18, 8, 2},      {Format::Vintrp, 0xc8000000, 0xfc000000, 16, 2, 1},
    {Format::Ds, 0xd8000000, 0xfc000000, 18, 8, 2},        {Format::Mubuf, 0xe0000000, 0xfc000000, 18, 8, 2},
    {Format::Mtbuf, 0xe8000000, 0xfc000000, 16, 3, 2, 53}, {Format::Mimg, 0xf0000000, 0xfc000000, 18, 7, 2, 0},
    {Format::Global, 0xdc008000, 0xfc00c000, 18, 7, 2},    {Format::Scratch, 0xdc004000, 0xfc00c000, 18, 7, 2},
    {Format::Exp, 0xf8000000, 0xfc000000, 0, 0, 2},
}};

// The fields of operands that some opcodes lack. The hardware then passes over them, and compilers leave anything
// there.
uint64_t optional_fields(const Instruction& instruction) {
  if (instruction.encoding == Encoding::Sdwa) return 0xff00'ff00'0000'0000;
  switch (instruction.encoding == Encoding::Vop3 ? Format::Vop3 : info(instruction.op).format) {
    case Format::Sop1: return 0x007f'00ff;
    case Format::Smem: return 0xfe1f'ffff'0000'1fff;
    case Format::Vop3: return 0x07ff'ffff'0000'00ff;
    case Format::Vop3p: return 0x07fc'0000'0000'4000;
    case Format::Ds:
    case Format::Exp: return 0xffff'ffff'0000'0000;
    case Format::Mubuf:
    case Format::Mtbuf: return 0xff1f'ffff'0000'0000;
    case Format::Mimg: return 0x03e0'0000'0000'0000;
    case Format::Global:
    case Format::Scratch: return 0xff00'ffff'0000'0000;
    default: return 0;
  }
}

// Where the short formats' opcodes begin among VOP3's.
constexpr unsigned vop3_base(Format format) {
  return format == Format::Vop2 ? 0x100 : format == Format::Vop1 ? 0x180 : 0;
}

// The bits of one instruction. Each method copies a value in when Writing and out otherwise, so that one
// description of a layout serves both the encoder and the decoder.
template <bool Writing>
struct Fields {
  std::array<uint32_t, max_dwords> words{};
  unsigned size = 0;

  template <class Value>
  void bits(Value& value, unsigned at, unsigned width = 1) {
    const uint32_t mask = (uint64_t{1} << width) - 1;
    if constexpr (Writing)
      words[at / 32] |= (static_cast<uint32_t>(value) & mask) << at % 32;
    else
      value = static_cast<Value>(words[at / 32] >> at % 32 & mask);
  }
  void constant(uint32_t value, unsigned at, unsigned width) { bits(value, at, width); }
  void signed_bits(int32_t& value, unsigned at, unsigned width) {
    bits(value, at, width);
    value = value << (32 - width) >> (32 - width);
  }
  void bit_of(uint8_t& mask, unsigned bit, unsigned at) {
    bool set = mask >> bit & 1;
    bits(set, at);
    mask |= set << bit;
  }
  void reg(Reg& value, unsigned at, unsigned width) { bits(value.code, at, width); }
  // An aligned SGPR tuple, whose low bits are left out.
  void tuple(Reg& value, unsigned at, unsigned width, unsigned alignment) {
    unsigned number = value.code / alignment;
    bits(number, at, width);
    value = sgpr(number * alignment);
  }
  void vector(Reg& value, unsigned at) {
    bits(value.code, at, 8);
    value = vgpr(value.index());
  }
  // SDWA keeps a source's ninth bit elsewhere, and inverted.
  void split_source(Reg& value, unsigned at, unsigned scalar_at) {
    bool scalar = !value.is_vgpr();
    bits(scalar, scalar_at);
    bits(value.code, at, 8);
    if (!scalar) value = vgpr(value.index());
  }
  // A register that one number marks as absent.
  void optional(Reg& value, unsigned at, unsigned width, Reg absent) {
    if (!value.present()) value = absent;
    reg(value, at, width);
    if (value == absent) value = no_reg;
  }
};

template <bool Writing>
class Layout {
 public:
  Layout(Fields<Writing>& fields, Instruction& instruction)
      : f_(fields), in_(instruction), mods_(instruction.mods), src_(instruction.src), op_(info(instruction.op)) {}

  void transfer() {
    switch (in_.encoding == Encoding::Vop3 ? Format::Vop3 : op_.format) {
      case Format::Sop1:
      case Format::Sop2:
      case Format::Sopc: scalar(); break;
      case Format::Sopk:
      case Format::Sopp: immediate(); break;
      case Format::Smem: scalar_memory(); break;
      case Format::Vop1:
      case Format::Vop2:
      case Format::Vopc: short_vector(); break;
      case Format::Vop3: interpolates(op_) ? long_interpolation() : long_vector(); break;
      case Format::Vop3p: packed(); break;
      case Format::Vintrp: interpolation(); break;
      case Format::Ds: shared_memory(); break;
      case Format::Mubuf:
      case Format::Mtbuf: buffer(); break;
      case Format::Mimg: image(); break;
      case Format::Global:
      case Format::Scratch: flat(); break;
      case Format::Exp: output(); break;
    }
    if (std::ranges::find(src_, literal) != src_.end()) f_.bits(in_.literal, 32 * f_.size++, 32);
  }

 private:
  bool has_result() const { return op_.result != Type::None; }

  void scalar() {
    if (has_result()) f_.reg(in_.dst, 16, 7);
    for (unsigned i = 0; i < op_.source_count; ++i) f_.reg(src_[i], 8 * i, 8);
  }

  void immediate() {
    if (op_.format == Format::Sopk) f_.reg(has_result() ? in_.dst : src_[0], 16, 7);
    const bool is_signed = op_.has(flag::jumps) || op_.result == Type::I32 || op_.sources[0] == Type::I32;
    is_signed ? f_.signed_bits(mods_.offset, 0, 16) : f_.bits(mods_.offset, 0, 16);
  }

  void scalar_memory() {
    if (has_result()) f_.reg(in_.dst, 6, 7);
    if (op_.source_count == 0) return;
    f_.tuple(src_[0], 0, 6, 2);
    f_.bits(mods_.dlc, 14);
    f_.bits(mods_.glc, 16);
    f_.signed_bits(mods_.offset, 32, 21);
    f_.optional(src_[1], 57, 7, null);
  }

  void vector_result(unsigned at) { op_.has(flag::scalar_result) ? f_.reg(in_.dst, at, 8) : f_.vector(in_.dst, at); }

  void short_vector() {
    if (op_.result == Type::Mask && !Writing) in_.dst = vcc;
    if (op_.format != Format::Vopc && has_result()) vector_result(17);
    if (op_.has(flag::carry_out)) in_.carry = vcc;
    if (op_.source_count == 0) return;
    const bool literal_factor = in_.op == Op::v_fmamk_f32 || in_.op == Op::v_fmamk_f16;
    if (op_.source_count == 3) src_[literal_factor ? 1 : 2] = op_.sources[2] == Type::Mask ? vcc : literal;
    if (in_.encoding == Encoding::Sdwa) return sdwa();
    if (op_.source_count > 1) f_.vector(src_[literal_factor ? 2 : 1], 9);
    in_.encoding == Encoding::Native ? f_.reg(src_[0], 0, 9) : cross_lane();
  }

  void sdwa() {
    f_.size = 2;
    f_.constant(sdwa_marker, 0, 9);
    for (unsigned i = 0; i < std::min<unsigned>(op_.source_count, 2); ++i) {
      const unsigned at = 48 + 8 * i;
      f_.split_source(src_[i], i == 0 ? 32 : 9, at + 7);
      f_.bits(mods_.select[i], at, 3);
      f_.bit_of(mods_.sign_extend, i, at + 3);
      f_.bit_of(mods_.neg, i, at + 4);
      f_.bit_of(mods_.abs, i, at + 5);
    }
    if (op_.format == Format::Vopc) {
      bool names_result = has_result() && in_.dst != vcc;
      f_.bits(names_result, 47);
      if (names_result) f_.reg(in_.dst, 40, 7);
      return;
    }
    f_.bits(mods_.dst_select, 40, 3);
    f_.bits(mods_.dst_unused, 43, 2);
    f_.bits(mods_.clamp, 45);
    f_.bits(mods_.omod, 46, 2);
  }

  void cross_lane() {
    f_.size = 2;
    f_.vector(src_[0], 32);
    if (in_.encoding == Encoding::Dpp8) {
      uint32_t marker = mods_.fetch_inactive ? dpp8_fetching_marker : dpp8_marker;
      f_.bits(marker, 0, 9);
      mods_.fetch_inactive = marker == dpp8_fetching_marker;
      return f_.bits(mods_.dpp_control, 40, 24);
    }
    f_.constant(dpp_marker, 0, 9);
    f_.bits(mods_.dpp_control, 40, 9);
    f_.bits(mods_.fetch_inactive, 50);
    f_.bits(mods_.bound_control, 51);
    for (unsigned i = 0; i < 2; ++i) {
      f_.bit_of(mods_.neg, i, 52 + 2 * i);
      f_.bit_of(mods_.abs, i, 53 + 2 * i);
    }
    f_.bits(mods_.bank_mask, 56, 4);
    f_.bits(mods_.row_mask, 60, 4);
  }

  void long_operands() {
    if (has_result()) vector_result(0);
    for (unsigned i = 0; i < op_.source_count; ++i) f_.reg(src_[i], 32 + 9 * i, 9);
    f_.bits(mods_.clamp, 15);
    f_.bits(mods_.neg, 61, 3);
  }

  void long_vector() {
    long_operands();
    f_.bits(mods_.omod, 59, 2);
    if (op_.has(flag::carry_out)) return f_.reg(in_.carry, 8, 7);
    f_.bits(mods_.abs, 8, 3);
    f_.bits(mods_.op_sel, 11, 4);
  }

  void packed() {
    long_operands();
    f_.bits(mods_.abs, 8, 3);
    f_.bits(mods_.op_sel, 11, 3);
    f_.bits(mods_.op_sel_hi, 59, 2);
    op_.source_count == 3 ? f_.bit_of(mods_.op_sel_hi, 2, 14) : f_.constant(1, 14, 1);
  }

  void interpolation() {
    op_.source_count == 0 ? f_.bits(mods_.offset, 0, 8) : f_.vector(src_[0], 0);
    f_.bits(mods_.channel, 8, 2);
    f_.bits(mods_.attribute, 10, 6);
    f_.vector(in_.dst, 18);
  }

  // The attribute takes the place of the first source.
  void long_interpolation() {
    f_.vector(in_.dst, 0);
    f_.bit_of(mods_.op_sel, 3, 14);
    f_.bits(mods_.attribute, 32, 6);
    f_.bits(mods_.channel, 38, 2);
    f_.bits(mods_.high_half, 40);
    for (unsigned i = 0; i < op_.source_count; ++i) f_.reg(src_[i], 41 + 9 * i, 9);
  }

  void shared_memory() {
    f_.bits(mods_.gds, 17);
    f_.bits(mods_.offset, 0, op_.has(flag::two_offsets) ? 8 : 16);
    if (op_.has(flag::two_offsets)) f_.bits(mods_.offset1, 8, 8);
    for (unsigned i = 0; i < op_.source_count; ++i) f_.vector(src_[i], 32 + 8 * i);
    if (has_result()) f_.vector(in_.dst, 56);
  }

  // Buffer and image instructions have one field for what they store and what they return.
  void shared_data_field() {
    if (op_.source_count == 4) f_.vector(src_[3], 40);
    if (result_dwords(in_) != 0) f_.vector(in_.dst, 40);
  }

  void buffer() {
    if (op_.source_count == 0) return;
    f_.bits(mods_.offset, 0, 12);
    f_.bits(mods_.offen, 12);
    f_.bits(mods_.idxen, 13);
    f_.bits(mods_.glc, 14);
    f_.bits(mods_.dlc, 15);
    f_.bits(mods_.slc, 54);
    if (op_.has(flag::loads)) f_.bits(mods_.tfe, 55);
    if (op_.format == Format::Mtbuf) f_.bits(mods_.format, 19, 7);
    if (mods_.offen || mods_.idxen) f_.vector(src_[1], 32);
    shared_data_field();
    f_.tuple(src_[0], 48, 5, 4);
    f_.reg(src_[2], 56, 8);
  }

  void image() {
    f_.bits(mods_.dim, 3, 3);
    f_.bits(mods_.dlc, 7);
    f_.bits(mods_.mask, 8, 4);
    f_.bits(mods_.unnormalized, 12);
    f_.bits(mods_.glc, 13);
    f_.bits(mods_.tfe, 16);
    f_.bits(mods_.slc, 25);
    f_.bits(mods_.a16, 62);
    f_.bits(mods_.d16, 63);
    if (op_.has(flag::traces)) f_.constant(1, 15, 1);  // its descriptor has 128 bits
    shared_data_field();
    f_.tuple(src_[0], 48, 5, 4);
    if (op_.sources[1] != Type::None) f_.tuple(src_[1], 53, 5, 4);

    in_.address_count = address_dwords(in_);
    unsigned extra_dwords = has_scattered_address(in_) ? (in_.address_count + 2) / 4 : 0;
    f_.bits(extra_dwords, 1, 2);
    f_.size += extra_dwords;
    f_.bits(in_.address[0], 32, 8);
    for (unsigned i = 1; i <= 4 * extra_dwords; ++i) f_.bits(in_.address[i], 56 + 8 * i, 8);
    for (unsigned i = 1; extra_dwords == 0 && i < in_.address_count; ++i) in_.address[i] = in_.address[0] + i;
  }

  void flat() {
    f_.signed_bits(mods_.offset, 0, 12);
    f_.bits(mods_.dlc, 12);
    f_.bits(mods_.glc, 16);
    f_.bits(mods_.slc, 17);
    // Scratch has one address register at most, and marks having none with exec_hi.
    Reg base = src_[1].present() ? src_[1] : src_[0].present() ? null : exec_hi;
    f_.reg(base, 48, 7);
    src_[1] = base == null || base == exec_hi ? no_reg : base;
    if (op_.format == Format::Global || base == null) f_.vector(src_[0], 32);
    if (op_.source_count == 4) f_.vector(src_[3], 40);
    if (result_dwords(in_) != 0) f_.vector(in_.dst, 56);
  }

  void output() {
    f_.bits(mods_.mask, 0, 4);
    f_.bits(mods_.target, 4, 6);
    f_.bits(mods_.compressed, 10);
    f_.bits(mods_.done, 11);
    f_.bits(mods_.valid_mask, 12);
    for (unsigned i = 0; i < 4; ++i)
      if (exports_source(mods_, i)) f_.vector(src_[i], 32 + 8 * i);
  }

  Fields<Writing>& f_;
  Instruction& in_;
  Modifiers& mods_;
  std::array<Reg, 4>& src_;
  const OpInfo& op_;
};

// An assembler never writes a literal that an inline constant can stand for, nor bits of one that go unread.
void shorten_literal(Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  bool reads_high_half = false;
  for (unsigned i = 0; i < op.source_count; ++i) {
    if (instruction.src[i] != literal) continue;
    const Type type = op.sources[i];
    reads_high_half |= bytes(type) > 2;
    if (type == Type::Packed16 || type == Type::PackedF16 || (op.has(flag::short_only) && i > 0)) continue;
    instruction.src[i] = inline_constant(literal_value(instruction.literal, type), type).value_or(literal);
  }
  if (!reads_high_half) instruction.literal &= 0xffff;
}

Fields<true> write_fields(Instruction instruction) {
  const OpInfo& op = info(instruction.op);
  const bool promoted = instruction.encoding == Encoding::Vop3;
  const Frame& frame = *std::ranges::find(frames, promoted ? Format::Vop3 : op.format, &Frame::format);
  Fields<true> fields{{frame.prefix}, frame.dwords};
  fields.constant(op.code + (promoted ? vop3_base(op.format) : 0), frame.code_shift, frame.code_width);
  if (frame.last_code_bit >= 0) fields.constant(op.code >> frame.code_width, frame.last_code_bit, 1);
  if (!instruction.other_form) shorten_literal(instruction);
  Layout(fields, instruction).transfer();
  fields.words[0] ^= instruction.unused_fields;
  fields.words[1] ^= instruction.unused_fields >> 32;
  return fields;
}

// The opcode and encoding of the instruction that begins with these two words.
Instruction identify(const Frame& frame, uint64_t word) {
  unsigned code = word >> frame.code_shift & ((1U << frame.code_width) - 1);
  if (frame.last_code_bit >= 0) code |= (word >> frame.last_code_bit & 1) << frame.code_width;
  Instruction instruction{.op = find_op(frame.format, code).value_or(Op::none)};
  if (frame.format == Format::Vop3 && instruction.op == Op::none) {
    const Format format = code < 0x100 ? Format::Vopc : code < 0x180 ? Format::Vop2 : Format::Vop1;
    instruction.op = find_op(format, code - vop3_base(format)).value_or(Op::none);
    instruction.encoding = Encoding::Vop3;
  } else if (frame.format >= Format::Vop1 && frame.format <= Format::Vopc) {
    const uint32_t marker = word & 511;
    if (marker == sdwa_marker) instruction.encoding = Encoding::Sdwa;
    if (marker == dpp_marker) instruction.encoding = Encoding::Dpp;
    if (marker == dpp8_marker || marker == dpp8_fetching_marker) instruction.encoding = Encoding::Dpp8;
  }
  return instruction;
}

uint64_t first_two(const std::array<uint32_t, max_dwords>& words) { return words[0] | uint64_t{words[1]} << 32; }

// Notes what the instruction needs to give back these words. False if some bit of them means nothing to the decoder.
bool account_for(const Fields<false>& read, Instruction& instruction) {
  for (const bool other_form : {false, true}) {
    instruction.other_form = other_form;
    const Fields<true> written = write_fields(instruction);
    const uint64_t difference = (first_two(read.words) ^ first_two(written.words)) & (read.size == 1 ? ~0U : ~0ULL);
    if (written.size != read.size || (difference & ~optional_fields(instruction)) != 0) continue;
    if (read.size > 2 && !std::equal(read.words.begin() + 2, read.words.begin() + read.size, written.words.begin() + 2))
      continue;
    instruction.unused_fields = difference;
    return true;
  }
  return false;
}

}  // namespace

void encode(const Instruction& instruction, std::vector<uint32_t>& code) {
  if (const std::string_view rule = broken_hardware_rule(instruction); !rule.empty())
    throw CompileError("cannot encode `{}`: {}", to_text(instruction), rule);
  const Fields<true> fields = write_fields(instruction);
  code.insert(code.end(), fields.words.begin(), fields.words.begin() + fields.size);
}

Instruction decode(std::span<const uint32_t> code, size_t& position, unsigned wave_size) {
  if (position >= code.size()) throw Error("no instruction at byte {:#x}, beyond the code", 4 * position);
  const auto available = code.subspan(position, std::min<size_t>(max_dwords, code.size() - position));
  const uint32_t word = available[0];
  const auto* frame = std::ranges::find_if(frames, [&](const Frame& f) { return (word & f.prefix_mask) == f.prefix; });
  Fields<false> fields;
  std::ranges::copy(available, fields.words.begin());
  Instruction instruction = frame == frames.end() ? Instruction{} : identify(*frame, first_two(fields.words));
  if (instruction.op == Op::none) throw Error("unknown instruction {:#010x} at byte {:#x}", word, 4 * position);

  instruction.wave_size = wave_size;
  fields.size = frame->dwords;
  Layout(fields, instruction).transfer();
  if (fields.size > available.size()) throw Error("the instruction at byte {:#x} is cut short", 4 * position);
  if (!account_for(fields, instruction))
    throw Error("unknown bits in the {} at byte {:#x}", info(instruction.op).name, 4 * position);
  position += fields.size;
  return instruction;
}

}  // namespace fossilstat::rdna::isa
