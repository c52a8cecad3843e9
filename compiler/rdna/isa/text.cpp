#include <fmt/core.h>

#include <iterator>
#include <map>

#include "compiler/rdna/isa/buffer_format.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::rdna::isa {
namespace {

std::string register_text(Reg reg, unsigned size) {
  if (!reg.present()) return "off";
  if (reg.is_vgpr() || reg.code < sgpr_count) {
    const char file = reg.is_vgpr() ? 'v' : 's';
    if (size <= 1) return fmt::format("{}{}", file, reg.index());
    return fmt::format("{}[{}:{}]", file, reg.index(), reg.index() + size - 1);
  }
  if (reg == vcc) return size == 2 ? "vcc" : "vcc_lo";
  if (reg == exec) return size == 2 ? "exec" : "exec_lo";
  constexpr std::array<std::pair<Reg, std::string_view>, 5> names = {
      {{vcc_hi, "vcc_hi"}, {exec_hi, "exec_hi"}, {m0, "m0"}, {null, "null"}, {scc, "src_scc"}}};
  for (const auto& [named, name] : names)
    if (named == reg) return std::string(name);
  return fmt::format("operand{}", reg.code);
}

std::string inline_text(Reg constant, Type type) {
  constexpr std::array<std::string_view, 9> floats = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                      "-2.0", "4.0",  "-4.0", "0.15915494"};
  if (constant.code < 240) return std::to_string(static_cast<int32_t>(inline_value(constant, Type::I32)));
  if (constant.code == 248 && bytes(type) == 8) return "0.15915494309189532";
  return std::string(floats[constant.code - 240]);
}

class Printer {
 public:
  explicit Printer(const Instruction& instruction)
      : in_(instruction), mods_(instruction.mods), op_(info(instruction.op)) {}

  std::string print() && {
    text_ = op_.name;
    text_ += suffix();
    switch (op_.format) {
      case Format::Sopk: scalar_immediate(); break;
      case Format::Sopp: program_control(); break;
      case Format::Smem: scalar_memory(); break;
      case Format::Vintrp: interpolation(); break;
      case Format::Ds: shared_memory(); break;
      case Format::Mubuf:
      case Format::Mtbuf: buffer(); break;
      case Format::Mimg: image(); break;
      case Format::Global:
      case Format::Scratch: flat(); break;
      case Format::Exp: output(); break;
      default: interpolates(op_) ? interpolation() : arithmetic();
    }
    return std::move(text_);
  }

 private:
  bool has_long_form_in_llvm() const {
    return op_.has(flag::tied) && op_.format == Format::Vop2 && in_.op != Op::v_pk_fmac_f16;
  }

  std::string_view suffix() const {
    constexpr std::array<std::string_view, 5> suffixes = {"_e32", "_e64", "_sdwa", "_dpp", "_dpp"};
    const bool has_several = (op_.format >= Format::Vop1 && op_.format <= Format::Vopc) || op_.format == Format::Vintrp;
    if (!has_several || (op_.has(flag::short_only) && !has_long_form_in_llvm())) return "";
    return suffixes[static_cast<unsigned>(in_.encoding)];
  }

  void operand(std::string_view text) {
    text_ += operands_++ == 0 ? " " : ", ";
    text_ += text;
  }
  template <class... Args>
  void option(bool present, fmt::format_string<Args...> format, const Args&... args) {
    if (!present) return;
    text_ += ' ';
    text_ += fmt::vformat(format, fmt::make_format_args(args...));
  }
  // " name:[a,b,c]" for `count` fields of `width` bits.
  void list(std::string_view name, uint32_t fields, unsigned count, unsigned width = 1) {
    option(true, "{}:", name);
    for (unsigned i = 0; i < count; ++i) {
      text_ += i == 0 ? '[' : ',';
      text_ += static_cast<char>('0' + (fields >> i * width & ((1U << width) - 1)));
    }
    text_ += ']';
  }

  void result() {
    if (result_dwords(in_) != 0) operand(register_text(in_.dst, result_dwords(in_)));
  }
  std::string source_text(unsigned i) const {
    if (in_.src[i] == literal) return fmt::format("{:#x}", in_.literal);
    return in_.src[i].is_inline() ? inline_text(in_.src[i], op_.sources[i])
                                  : register_text(in_.src[i], source_dwords(in_, i));
  }
  void source(unsigned i) { operand(source_text(i)); }
  void cache_policy() {
    option(mods_.glc, "glc");
    option(mods_.slc, "slc");
    option(mods_.dlc, "dlc");
  }

  bool is_packed() const { return op_.format == Format::Vop3p && !op_.name.starts_with("v_fma_mix"); }

  void modified_source(unsigned i) {
    std::string text = source_text(i);
    const bool abs = (mods_.abs >> i & 1) != 0, constant = in_.src[i].is_inline() || in_.src[i] == literal;
    if (abs) text = "|" + text + "|";
    if ((mods_.neg >> i & 1) != 0) text = constant && !abs ? "neg(" + text + ")" : "-" + text;
    operand((mods_.sign_extend >> i & 1) != 0 ? "sext(" + text + ")" : text);
  }

  void arithmetic() {
    constexpr std::array<std::string_view, 4> omods = {"", "mul:2", "mul:4", "div:2"};
    result();
    if (op_.has(flag::carry_out)) operand(register_text(in_.carry, in_.wave_size / 32));
    for (unsigned i = 0; i < op_.source_count; ++i) is_packed() ? source(i) : modified_source(i);
    half_selects();
    option(mods_.clamp, "clamp");
    option(mods_.omod != Omod::None, "{}", omods[static_cast<unsigned>(mods_.omod)]);
    if (in_.encoding == Encoding::Sdwa) sdwa();
    if (in_.encoding == Encoding::Dpp) row_control();
    if (in_.encoding == Encoding::Dpp8) list("dpp8", mods_.dpp_control, 8, 3);
    option(mods_.fetch_inactive, "fi:1");
  }

  void half_selects() {
    const unsigned count = op_.source_count, all = (1U << count) - 1;
    if (op_.format != Format::Vop3p) {
      if (mods_.op_sel == 0) return;
      if (op_.has(flag::tied)) return list("op_sel", mods_.op_sel, 2);
      return list("op_sel", (mods_.op_sel & all) | (mods_.op_sel >> 3) << count, count + 1);
    }
    if (mods_.op_sel != 0) list("op_sel", mods_.op_sel, count);
    if ((mods_.op_sel_hi & all) != (is_packed() ? all : 0)) list("op_sel_hi", mods_.op_sel_hi, count);
    if (is_packed() && mods_.neg != 0) list("neg_lo", mods_.neg, count);
    if (is_packed() && mods_.abs != 0) list("neg_hi", mods_.abs, count);
  }

  void sdwa() {
    constexpr std::array<std::string_view, 8> selects = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                         "WORD_0", "WORD_1", "DWORD"};
    constexpr std::array<std::string_view, 4> unused = {"PAD", "SEXT", "PRESERVE"};
    option(op_.format != Format::Vopc, "dst_sel:{} dst_unused:UNUSED_{}",
           selects[static_cast<unsigned>(mods_.dst_select)], unused[static_cast<unsigned>(mods_.dst_unused)]);
    for (unsigned i = 0; i < 2; ++i)
      option(i < op_.source_count, "src{}_sel:{}", i, selects[static_cast<unsigned>(mods_.select[i])]);
  }

  void row_control() {
    constexpr std::array<std::string_view, 16> rows = {"shl", "shr", "ror", "", "", "share", "xmask"};
    const uint32_t control = mods_.dpp_control;
    if (control < dpp::row_shl)
      list("quad_perm", control, 4, 2);
    else if (control == dpp::row_mirror)
      option(true, "row_mirror");
    else if (control == dpp::row_half_mirror)
      option(true, "row_half_mirror");
    else
      option(true, "row_{}:{}", rows[control >> 4 & 15], control & 15);
    option(true, "row_mask:{:#x} bank_mask:{:#x}", mods_.row_mask, mods_.bank_mask);
    option(mods_.bound_control, "bound_ctrl:1");
  }

  void scalar_immediate() {
    const int32_t bits = mods_.offset & 0xffff;
    if (in_.op == Op::s_setreg_b32) {
      operand(bits == flat_scratch_lo   ? "hwreg(HW_REG_FLAT_SCR_LO)"
              : bits == flat_scratch_hi ? "hwreg(HW_REG_FLAT_SCR_HI)"
                                        : std::to_string(bits));
      return source(0);
    }
    op_.source_count == 0 ? result() : source(0);
    operand(fmt::format("{:#x}", bits));
  }

  void program_control() {
    if (in_.op == Op::s_waitcnt) {
      const WaitCounts counts = WaitCounts::unpack(mods_.offset), none;
      const bool all = counts.pack() == none.pack();
      option(all || counts.vm != none.vm, "vmcnt({})", counts.vm);
      option(all || counts.exp != none.exp, "expcnt({})", counts.exp);
      option(all || counts.lgkm != none.lgkm, "lgkmcnt({})", counts.lgkm);
    } else if (in_.op == Op::s_sendmsg && mods_.offset == message_allocate) {
      operand("sendmsg(MSG_GS_ALLOC_REQ)");
    } else if (in_.op == Op::s_clause || in_.op == Op::s_inst_prefetch || in_.op == Op::s_round_mode ||
               in_.op == Op::s_waitcnt_depctr) {
      operand(fmt::format("{:#x}", mods_.offset));
    } else if (in_.op != Op::s_endpgm && in_.op != Op::s_barrier && in_.op != Op::s_code_end) {
      operand(std::to_string(mods_.offset & 0xffff));
    }
  }

  void scalar_memory() {
    result();
    if (op_.source_count == 0) return;
    source(0);
    if (in_.src[1].present() && in_.src[1] != null) {
      source(1);
      option(mods_.offset != 0, "offset:{:#x}", mods_.offset);
    } else {
      operand(mods_.offset == 0 ? "null" : fmt::format("{:#x}", mods_.offset));
    }
    cache_policy();
  }

  void interpolation() {
    constexpr std::array<std::string_view, 4> parameters = {"p10", "p20", "p0"};
    result();
    op_.source_count == 0 ? operand(parameters[mods_.offset & 3]) : source(0);
    operand(fmt::format("attr{}.{}", mods_.attribute, "xyzw"[mods_.channel & 3]));
    if (op_.source_count == 2) source(1);
    option(mods_.high_half, "high");
    option(mods_.op_sel != 0, "op_sel:[0,0,0,1]");
  }

  void shared_memory() {
    result();
    for (unsigned i = 0; i < op_.source_count; ++i) source(i);
    option(mods_.offset != 0, "offset{}:{}", op_.has(flag::two_offsets) ? "0" : "", mods_.offset);
    option(mods_.offset1 != 0, "offset1:{}", mods_.offset1);
    option(mods_.gds, "gds");
  }

  void buffer() {
    if (op_.source_count == 0) return;
    op_.source_count == 4 ? source(3) : result();
    for (const unsigned i : {1, 0, 2}) source(i);
    if (op_.format == Format::Mtbuf && mods_.format != 1) {
      const auto format = buffer_format(mods_.format);
      option(true, "format:{}", format ? "[" + name_of(*format) + "]" : std::to_string(mods_.format));
    }
    option(mods_.idxen, "idxen");
    option(mods_.offen, "offen");
    option(mods_.offset != 0, "offset:{}", mods_.offset);
    cache_policy();
    option(mods_.tfe, "tfe");
  }

  void image() {
    constexpr std::array<std::string_view, 8> dims = {"1D",       "2D",       "3D",      "CUBE",
                                                      "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    op_.source_count == 4 ? source(3) : result();
    if (has_scattered_address(in_)) {
      for (unsigned i = 0; i < in_.address_count; ++i) operand(fmt::format("{}v{}", i == 0 ? "[" : "", in_.address[i]));
      text_ += ']';
    } else {
      operand(register_text(vgpr(in_.address[0]), in_.address_count));
    }
    source(0);
    if (op_.has(flag::traces)) return option(mods_.a16, "a16");
    if (op_.sources[1] != Type::None) source(1);
    option(true, "dmask:{:#x} dim:SQ_RSRC_IMG_{}", mods_.mask, dims[static_cast<unsigned>(mods_.dim)]);
    option(mods_.unnormalized, "unorm");
    cache_policy();
    option(mods_.a16, "a16");
    option(mods_.tfe, "tfe");
    option(mods_.d16, "d16");
  }

  void flat() {
    result();
    source(0);
    if (op_.source_count == 4) source(3);
    source(1);
    option(mods_.offset != 0, "offset:{}", mods_.offset);
    cache_policy();
  }

  void output() {
    option(true, "{}", export_target_name(mods_.target));
    for (unsigned i = 0; i < 4; ++i)
      operand(register_text((mods_.mask >> i & 1) != 0 ? in_.src[mods_.compressed ? i / 2 : i] : no_reg, 1));
    option(mods_.done, "done");
    option(mods_.compressed, "compr");
    option(mods_.valid_mask, "vm");
  }

  const Instruction& in_;
  const Modifiers& mods_;
  const OpInfo& op_;
  std::string text_;
  unsigned operands_ = 0;
};

}  // namespace

std::string export_target_name(unsigned target) {
  using namespace export_target;
  if (target >= param0) return fmt::format("param{}", target - param0);
  if (target == prim) return "prim";
  if (target >= pos0) return fmt::format("pos{}", target - pos0);
  return target == mrtz ? "mrtz" : target == export_target::null ? "null" : fmt::format("mrt{}", target);
}

std::string to_text(const Instruction& instruction) { return Printer(instruction).print(); }

std::string disassemble(std::span<const uint32_t> code, unsigned wave_size) {
  struct Line {
    Instruction instruction;
    size_t start = 0, end = 0;

    bool is_jump() const {
      return info(instruction.op).has(flag::jumps) && info(instruction.op).format == Format::Sopp;
    }
    size_t target() const { return end + instruction.mods.offset; }
  };
  std::vector<Line> lines;
  std::map<size_t, unsigned> labels;
  for (size_t position = 0; position < code.size();) {
    Line& line = lines.emplace_back(Line{.start = position});
    line.instruction = decode(code, position, wave_size);
    line.end = position;
    if (line.is_jump()) labels[line.target()] = 0;
  }
  unsigned count = 0;
  for (auto& [position, number] : labels) number = ++count;

  std::string text;
  for (const Line& line : lines) {
    if (const auto label = labels.find(line.start); label != labels.end())
      text += fmt::format("BB{}:\n", label->second);
    text += '\t';
    text += line.is_jump() ? fmt::format("{} BB{}", info(line.instruction.op).name, labels[line.target()])
                           : to_text(line.instruction);
    text += '\n';
  }
  return text;
}

}  // namespace fossilstat::rdna::isa
