#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "compiler/rdna/isa/buffer_format.h"
#include "compiler/rdna/isa/encoding.h"
#include "compiler/rdna/isa/tests/llvm.h"
#include "core/tests/support.h"

namespace fossilstat::rdna::isa {
namespace {

// Proposes instructions with operands and modifiers of every kind. broken_rule() alone says which are legal, so a
// rule that it lacks shows as an instruction that LLVM refuses.
class Proposer {
 public:
  Instruction propose(Op opcode, Encoding encoding, uint8_t wave_size) {
    const OpInfo& op = info(opcode);
    Instruction in{.op = opcode, .encoding = encoding, .wave_size = wave_size};
    if (op.format >= Format::Vop1 && op.format <= Format::Vop3p && !interpolates(op))
      arithmetic_modifiers(in);
    else
      other_modifiers(in);
    for (unsigned i = 0; i < 4; ++i)
      if (source_dwords(in, i) != 0) in.src[i] = operand(in, i);
    if (op.format == Format::Mimg) image_address_of(in);
    if (op.has(flag::carry_out)) in.carry = scalar_register();
    if (result_dwords(in) != 0) in.dst = below(2) == 0 ? vgpr(below(240)) : scalar_register();
    if (op.has(flag::atomic) && in.mods.glc && op.format != Format::Global) in.dst = in.src[3];
    if (opcode == Op::s_waitcnt_vscnt) in.src[0] = null;
    return in;
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  unsigned sometimes(unsigned limit) { return below(3) == 0 ? below(limit) : 0; }
  Reg scalar_register() { return below(3) == 0 ? vcc : sgpr(4 * below(22)); }

  Reg operand(Instruction& in, unsigned source) {
    const OpInfo& op = info(in.op);
    if (op.format == Format::Scratch && source < 2 && below(2) == 0) return no_reg;
    if ((op.format == Format::Global || op.format == Format::Smem) && source == 1 && below(2) == 0) return no_reg;
    switch (below(8)) {
      case 0:
      case 1: return scalar_register();
      case 2: return zero + below(81);
      case 3: return is_float(op.sources[source]) ? Reg{240} + below(9) : zero;
      case 4: in.literal = 0x1234 + below(99); return literal;
      default: return vgpr(below(240));
    }
  }

  void arithmetic_modifiers(Instruction& in) {
    const OpInfo& op = info(in.op);
    const unsigned sources = 1U << op.source_count;
    Modifiers& mods = in.mods;
    mods.neg = sometimes(sources);
    mods.abs = sometimes(sources);
    mods.clamp = sometimes(2);
    mods.omod = static_cast<Omod>(sometimes(4));
    if (!op.name.starts_with("v_dot")) mods.op_sel = sometimes(op.has(flag::tied) ? 4 : sources);
    if (op.format == Format::Vop3 && !op.has(flag::tied)) mods.op_sel |= 8 * sometimes(2);
    if (op.format == Format::Vop3p) mods.op_sel_hi = op.name.starts_with("v_dot") ? 7 : below(sources);
    if (in.encoding == Encoding::Sdwa) {
      for (unsigned i = 0; i < std::min<unsigned>(op.source_count, 2); ++i)
        mods.select[i] = static_cast<Select>(below(7));
      mods.sign_extend = sometimes(std::min(sources, 4U));
      if (op.format == Format::Vopc) return;
      mods.dst_select = static_cast<Select>(below(7));
      mods.dst_unused = static_cast<Unused>(below(3));
    } else if (in.encoding == Encoding::Dpp) {
      const std::array<uint32_t, 8> controls = {below(256),       dpp::row_shl + 1,    dpp::row_shr + 15,
                                                dpp::row_ror + 4, dpp::row_share + 3,  dpp::row_xmask + 8,
                                                dpp::row_mirror,  dpp::row_half_mirror};
      mods.dpp_control = controls[below(8)];
      mods.row_mask = below(16);
      mods.bank_mask = below(16);
      mods.bound_control = below(2);
    } else if (in.encoding == Encoding::Dpp8) {
      mods.dpp_control = below(1 << 24);
    }
    if (in.encoding >= Encoding::Dpp) mods.fetch_inactive = below(2);
  }

  void other_modifiers(Instruction& in) {
    const OpInfo& op = info(in.op);
    Modifiers& mods = in.mods;
    if (op.source_count != 0 && (op.format == Format::Smem || is_vmem(op.format))) {
      mods.glc = below(2);
      mods.dlc = op.has(flag::loads) && below(2);
      mods.slc = op.format != Format::Smem && below(2);
      if (op.format != Format::Mimg) mods.offset = static_cast<int32_t>(below(8000)) - 3000;
    }
    switch (op.format) {
      case Format::Sopk: mods.offset = in.op == Op::s_setreg_b32 ? flat_scratch_lo + below(2) : below(0x8000); break;
      case Format::Sopp:
        if (op.has(flag::jumps)) mods.offset = static_cast<int32_t>(below(2000)) - 1000;
        if (in.op == Op::s_clause || in.op == Op::s_nop) mods.offset = below(8);
        if (in.op == Op::s_waitcnt)
          mods.offset = WaitCounts{uint8_t(below(64)), uint8_t(below(8)), uint8_t(below(64))}.pack();
        break;
      case Format::Vop3: mods.high_half = below(2); [[fallthrough]];
      case Format::Vintrp:
        mods.attribute = below(32);
        mods.channel = below(4);
        mods.offset = op.source_count == 0 ? below(3) : 0;
        break;
      case Format::Ds:
        mods.offset = below(op.has(flag::two_offsets) ? 256 : 65536);
        mods.offset1 = op.has(flag::two_offsets) ? below(256) : 0;
        mods.gds = op.has(flag::atomic) && sometimes(2);
        break;
      case Format::Mtbuf: mods.format = 1 + below(77); [[fallthrough]];
      case Format::Mubuf:
        mods.offen = op.source_count != 0 && below(2);
        mods.idxen = op.source_count != 0 && below(2);
        break;
      case Format::Mimg:
        mods.dim = static_cast<Dim>(below(op.sources[1] == Type::None ? 8 : 6));
        mods.mask = op.name.starts_with("image_gather") ? 1 << below(4) : below(16);
        if (op.has(flag::atomic)) mods.mask = in.op == Op::image_atomic_cmpswap ? 3 : 1;
        mods.unnormalized = below(2);
        mods.d16 = !op.has(flag::atomic) && !op.name.starts_with("image_get") && sometimes(2);
        mods.tfe = op.has(flag::loads) && !mods.d16 && sometimes(2);
        mods.a16 = sometimes(2);
        if (op.has(flag::traces)) mods = {.mask = 15, .unnormalized = true};
        break;
      case Format::Exp:
        mods.compressed = below(2);
        mods.mask = mods.compressed ? 3 * below(2) + 12 * below(2) : below(16);
        mods.target = std::array<uint8_t, 6>{0, 7, 8, 9, 13, 45}[below(6)];
        mods.done = below(2);
        mods.valid_mask = below(2);
        break;
      default: break;
    }
  }

  void image_address_of(Instruction& in) {
    in.address_count = address_dwords(in);
    const unsigned first = below(100), step = 1 + below(2);
    for (unsigned i = 0; i < in.address_count; ++i) in.address[i] = first + i * step;
  }

  std::mt19937 random_{1};
};

bool has_encoding(const OpInfo& op, Encoding encoding) {
  if (encoding == Encoding::Vop3)
    return op.format >= Format::Vop1 && op.format <= Format::Vopc && !op.has(flag::short_only);
  return encoding == Encoding::Native || op.has(encoding == Encoding::Sdwa ? flag::sdwa : flag::dpp);
}

// Wave32 changes only the instructions that have lane masks.
std::vector<Instruction> sweep(unsigned wave_size) {
  std::vector<Instruction> legal;
  Proposer proposer;
  for (unsigned index = 0; index < op_count; ++index) {
    const OpInfo& op = op_table[index];
    if (wave_size == 32 && op.result != Type::Mask && op.sources[2] != Type::Mask && !op.has(flag::carry_out)) continue;
    for (const Encoding encoding : {Encoding::Native, Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp, Encoding::Dpp8}) {
      if (!has_encoding(op, encoding)) continue;
      const size_t before = legal.size();
      for (unsigned attempt = 0; attempt < 20000 && legal.size() < before + 12; ++attempt) {
        const Instruction in = proposer.propose(Op(index), encoding, wave_size);
        if (broken_rule(in).empty()) legal.push_back(in);
      }
      EXPECT_GT(legal.size(), before) << op.name << " has no legal form";
    }
  }
  return legal;
}

std::vector<uint32_t> encode_all(std::span<const Instruction> instructions) {
  std::vector<uint32_t> code;
  for (const Instruction& instruction : instructions) encode(instruction, code);
  return code;
}

void expect_decoding_to_undo_encoding(std::span<const Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    const std::vector<uint32_t> code = encode_all({&instruction, 1});
    size_t position = 0;
    EXPECT_EQ(to_text(decode(code, position, instruction.wave_size)), to_text(instruction));
    EXPECT_EQ(position, code.size());
  }
}

void expect_llvm_to_assemble_our_words(std::span<const Instruction> instructions, unsigned wave_size) {
  std::string text;
  for (const Instruction& instruction : instructions) text += to_text(instruction) + "\n";
  const llvm::Assembled theirs = llvm::assemble(text, wave_size);
  ASSERT_EQ(theirs.errors, "");
  ASSERT_EQ(theirs.code.size(), encode_all(instructions).size());
  auto next = theirs.code.begin();
  for (const Instruction& instruction : instructions) {
    const std::vector<uint32_t> ours = encode_all({&instruction, 1});
    EXPECT_EQ(ours, std::vector(next, next + ours.size())) << to_text(instruction);
    next += ours.size();
  }
}

void expect_llvm_to_print_our_text(std::span<const Instruction> instructions, unsigned wave_size) {
  const llvm::Disassembled theirs = llvm::disassemble(encode_all(instructions), wave_size);
  ASSERT_EQ(theirs.errors, "");
  ASSERT_EQ(theirs.lines.size(), instructions.size());
  // LLVM spells these operands symbolically, where we keep the number.
  constexpr std::array symbolic = {Op::ds_swizzle_b32, Op::s_sendmsg, Op::s_waitcnt_depctr, Op::s_getreg_b32};
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (std::ranges::count(symbolic, instructions[i].op) != 0) continue;
    // Newer LLVMs leave the suffix off an opcode that has no long form.
    std::string ours = to_text(instructions[i]);
    if (const size_t suffix = ours.find("_e32 "); info(instructions[i].op).has(flag::short_only) &&
                                                  suffix != std::string::npos &&
                                                  theirs.lines[i].find("_e32 ") == std::string::npos)
      ours.erase(suffix, 4);
    EXPECT_EQ(theirs.lines[i], ours);
  }
}

TEST(Isa, EveryOpcodeAndEncodingAgreesWithLlvm) {
  for (const unsigned wave_size : {64, 32}) {
    const std::vector<Instruction> instructions = sweep(wave_size);
    expect_decoding_to_undo_encoding(instructions);
    expect_llvm_to_assemble_our_words(instructions, wave_size);
    expect_llvm_to_print_our_text(instructions, wave_size);
  }
}

TEST(Isa, NoBitIsIgnored) {
  const std::vector<Instruction> instructions = sweep(64);
  size_t kept = 0, refused = 0;
  for (size_t i = 0; i < instructions.size(); i += 37) {
    const std::vector<uint32_t> sound = encode_all({&instructions[i], 1});
    for (unsigned bit = 0; bit < 32 * sound.size(); ++bit) {
      std::vector<uint32_t> code = sound;
      code[bit / 32] ^= 1U << bit % 32;
      size_t end = 0;
      Instruction changed;
      if (error_of([&] { changed = decode(code, end); }) != "no error" || !broken_hardware_rule(changed).empty()) {
        ++refused;
        continue;
      }
      ++kept;
      code.resize(end);
      ASSERT_EQ(encode_all({&changed, 1}), code) << to_text(instructions[i]) << ", bit " << bit;
    }
  }
  EXPECT_GT(kept, refused);
  // The bit that sends a buffer load to LDS, and the one for a short image descriptor.
  EXPECT_CONTAINS(error_of([] { disassemble(std::vector{0xe0310000U, 0x80000000U}); }), "unknown bits");
  EXPECT_CONTAINS(error_of([] { disassemble(std::vector{0xf0008f08U, 0U}); }), "unknown bits");
}

TEST(Isa, ListingsHaveLabelsThatAssemble) {
  const std::string listing =
      "BB1:\n\tv_add_f32_e32 v0, 0x40490fdb, v1\n\ts_cbranch_execz BB2\n\ts_branch BB1\nBB2:\n\ts_endpgm\n";
  EXPECT_EQ(disassemble(llvm::assemble(listing).code), listing);
}

TEST(Isa, ALiteralThatIsAnInlineConstantIsEncodedAsOne) {
  const Instruction move{.op = Op::v_mov_b32, .dst = vgpr(0), .src = {literal}, .literal = 0x3f800000};
  EXPECT_EQ(encode_all({&move, 1}), llvm::assemble("v_mov_b32 v0, 1.0").code);
}

TEST(Isa, RefusesWhatTheHardwareLacks) {
  const auto refusal = [](const Instruction& in) { return error_of([&] { encode_all({&in, 1}); }); };
  EXPECT_CONTAINS(refusal({.op = Op::v_fma_f32, .dst = vgpr(0), .src = {sgpr(0), sgpr(1), sgpr(2)}}),
                  "too many scalar");
  EXPECT_CONTAINS(refusal({.op = Op::s_mov_b64, .dst = sgpr(1), .src = {exec}}), "not aligned");
  EXPECT_CONTAINS(refusal({.op = Op::v_add_f32, .dst = vgpr(0), .src = {vgpr(0), sgpr(1)}}), "must be a VGPR");
  EXPECT_CONTAINS(refusal({.op = Op::s_branch, .mods = {.offset = 0x8000}}), "too far");
  EXPECT_CONTAINS(error_of([] { disassemble(std::vector{0xffffffffU}); }), "unknown instruction");
  EXPECT_CONTAINS(error_of([] { disassemble(std::vector{0x7e0002ffU}); }), "cut short");
}

TEST(Isa, ComparisonsKnowTheirRelatives) {
  EXPECT_EQ(info(Op::v_cmp_lt_f32).inverse, Op::v_cmp_nlt_f32);
  EXPECT_EQ(info(Op::v_cmp_lt_f32).swapped, Op::v_cmp_gt_f32);
  EXPECT_EQ(info(Op::v_cmpx_le_u16).inverse, Op::v_cmpx_gt_u16);
  EXPECT_EQ(info(Op::s_cmp_lt_i32).inverse, Op::s_cmp_ge_i32);
  EXPECT_EQ(find_comparison(Format::Sopk, Type::B32, relation::greater), Op::s_cmpk_gt_u32);
  for (const OpInfo& op : op_table) {
    if (op.condition != 0) {
      ASSERT_NE(op.inverse, Op::none) << op.name;
      EXPECT_EQ(info(info(op.inverse).inverse).name, op.name);
    }
    if (op.format == Format::Vopc) {
      EXPECT_EQ(info(op.cmpx).code, op.code | 16) << op.name;
    }
  }
}

}  // namespace
}  // namespace fossilstat::rdna::isa
