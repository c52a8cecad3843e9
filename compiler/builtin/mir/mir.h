#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/builtin/abi/abi.h"
#include "compiler/builtin/mir/lane_masks.h"

// The machine IR: hardware instructions on virtual registers, and a few pseudo instructions.
//
// A program starts out structured: SSA in one block, with If, Else, EndIf, Loop and EndLoop as brackets and no exec
// masks. Instruction selection and the combiner see only that form. They keep these rules:
//
// - A temp is visible from its definition to the end of the arm or loop body that holds it, and leaves through a phi.
// - Break and Continue end an arm or a loop body. A body that does not end in a jump continues.
// - Phis come straight after their marker, with an operand for each edge into it, in the order of the text: for EndIf
//   the arms that fall through, for Loop the entry and each continue, for EndLoop each break.
// - A phi is in SGPRs only if all lanes that reach it hold the same value, or if it is a MaskPhi.
// - Exec is read, never written. Cross-lane results depend on where they stand, so they are not moved or merged.
//
// A hardware instruction's operands are isa::Instruction's sources in order, with `absent` for gaps, and then:
//
//   tied opcodes       the accumulator, in the destination's class
//   reads_scc          a uniform boolean, with reg == isa::scc
//   reads_m0           an s1, with reg == isa::m0
//   Mimg               the address from operand 4 on: a v1 for each dword, or one tuple
//
// Its definitions are the result, the carry, and SCC as an s1 with reg == isa::scc, which may be left out when nothing
// reads it. Any uniform boolean can be read as SCC, and any SCC result as an s1: the back end adds the moves.
// Encodings are chosen last, from the registers, so only Sdwa and Dpp need be named. The back end also makes v_fmac of
// v_fma, v_fmaak and v_fmamk, and the Sopk forms.
namespace fossilstat::builtin::mir {

using isa::Op;

enum class Pseudo : uint8_t {
  None,
  Start,  // the first instruction; defines the arguments in their registers
  // These take SGPRs, constants and undefined operands into either file, but never a VGPR into an SGPR.
  Copy,
  CreateVector,   // tuple = parts...
  SplitVector,    // parts... = tuple
  ExtractVector,  // part = tuple, the constant number of its first dword
  Phi,
  MaskPhi,  // of lane masks and constant ones
  If,       // condition: a uniform boolean, or a lane mask (see has_mask_condition)
  Else,     // every If has one
  EndIf,
  Loop,
  EndLoop,
  Break,
  Continue,
  Discard,   // condition as for If, or a constant. The lanes stop; what follows is still taken to be reachable
  Demote,    // likewise, but they go on as helpers
  IsHelper,  // a lane mask
  Barrier,   // orders the memory in `storage`; mods.offset holds the bits of namespace barrier
  // These three take VGPRs and give VGPRs. Integers narrower than 32 bits must have been extended.
  Reduce,  // may give SGPRs instead when its cluster is the wave
  InclusiveScan,
  ExclusiveScan,
  Shuffle,  // v1 = v1 data, v1 lane: any lane of the wave
  // The back end's own.
  Spill,   // value, the constant number of its slot
  Reload,  // value = slot
};
inline constexpr unsigned pseudo_count = static_cast<unsigned>(Pseudo::Reload) + 1;

enum class Reduction : uint8_t { IAdd, IMul, IMin, IMax, UMin, UMax, And, Or, Xor, FAdd, FMul, FMin, FMax };

// Which memory an access touches. A load with none reads what nothing writes, and may move anywhere.
namespace storage {
inline constexpr uint8_t global = 1, shared = 2, scratch = 4, spills = 8;  // global is buffers and images
}

namespace barrier {
inline constexpr int32_t acquire = 1, release = 2;
inline constexpr int32_t workgroup = 4, device = 8;  // the memory scope; with neither, the wave
inline constexpr int32_t execution = 16;             // waits for the workgroup's other waves
}  // namespace barrier

struct Opcode {
  Op op = Op::none;
  Pseudo pseudo = Pseudo::None;

  constexpr Opcode(Op hardware) : op(hardware) {}
  constexpr Opcode(Pseudo of) : pseudo(of) {}
};

using BlockId = uint32_t;
using BlockList = boost::container::small_vector<BlockId, 2>;

struct Instruction {
  Op op = Op::none;  // none for a pseudo instruction
  Pseudo pseudo = Pseudo::None;
  isa::Encoding encoding = isa::Encoding::Native;
  uint8_t wave_size = 64;  // its program's
  uint8_t storage = 0;
  bool is_volatile = false;    // keeps its order with every access to its storage
  bool precise = false;        // its rounding must not change
  bool contracts = false;      // though precise, it may be part of an fma
  bool whole_quads = false;    // reads other lanes of its quad; implied by isa::flag::derivatives
  bool no_helpers = false;     // must not count helper lanes; implied for writes to memory
  bool full_exec = false;      // If, Loop: every lane of the wave is known to be active here
  bool fused = false;          // If, Discard, Demote: the comparison just before it has no other use
  bool short_mask = false;     // If, Discard, Demote: the s1 that it reads is a mask of 32 lanes
  bool padded = false;         // a scalar load: the 16 bytes after it may be read too
  bool resolves_copy = false;  // it is what became of a copy, and counts as one
  Reduction reduction = Reduction::IAdd;
  uint8_t reduction_bits = 32;  // 16 for floats only, 32 or 64
  uint8_t cluster_size = 64;    // one as large as the wave, or larger, is the wave
  BlockId target = 0;           // of a jump; block 0 is never one
  isa::Modifiers mods;
  std::span<Operand> defs;
  std::span<Operand> operands;

  bool is_pseudo() const { return pseudo != Pseudo::None; }
  bool is_phi() const { return pseudo == Pseudo::Phi || pseudo == Pseudo::MaskPhi; }
  bool is_marker() const { return pseudo >= Pseudo::If && pseudo <= Pseudo::Continue; }
  bool is_copy() const { return pseudo >= Pseudo::Copy && pseudo <= Pseudo::ExtractVector; }
  bool is_reduction() const { return pseudo >= Pseudo::Reduce && pseudo <= Pseudo::ExclusiveScan; }
  bool is(isa::Format format) const { return !is_pseudo() && isa::info(op).format == format; }
  bool is_valu() const { return !is_pseudo() && isa::is_valu(isa::info(op).format); }
  bool is_salu() const { return !is_pseudo() && isa::is_salu(isa::info(op).format); }
  bool is_vmem() const { return !is_pseudo() && isa::is_vmem(isa::info(op).format); }
  bool has(uint32_t any_flag) const { return !is_pseudo() && isa::info(op).has(any_flag); }
  bool has_mask_condition() const { return short_mask || operands[0].rc == s2; }
  bool reduces_wave() const { return pseudo == Pseudo::Reduce && cluster_size >= wave_size; }
  Temp result() const { return defs[0].temp(); }

  // Whether it must stay though nothing reads its results.
  bool has_side_effects() const;
  // The operand that must share the first definition's registers, or null.
  Operand* tied_operand() const;
};

// Once control flow is lowered, a program has two graphs over its blocks. VGPRs live along the logical one, which
// single lanes follow, and SGPRs along the linear one, which the wave follows.
struct Block {
  std::vector<Instruction*> instructions;  // jumps come last, and without an s_branch it falls into the next block
  BlockList logical_predecessors;
  BlockList linear_predecessors;
  std::vector<Instruction*> unscheduled;  // their order before scheduling, which allocation can go back to
  uint8_t loop_depth = 0;
  uint8_t uniform_depth = 0;  // of ifs
  uint8_t divergent_depth = 0;
  bool leaves_iteration = false;  // its jump is a break or a continue
};

enum class Form : uint8_t {
  Structured,
  Graph,      // blocks and exec masks. Phis have become variables: temps with several definitions
  Allocated,  // every temp has its register
  Hardware,   // only hardware instructions on registers
};

// What the back end's passes learn and count.
struct Usage {
  uint16_t sgpr_limit = 0, vgpr_limit = 0;  // smaller files than the hardware's; 0 for no limit
  uint32_t peak_sgprs = 0, peak_vgprs = 0;  // live before spilling and scheduling
  uint16_t vgprs = 0;                       // allocated, the next two included
  uint16_t reduction_vgprs = 0;             // kept for reductions, which write inactive lanes too
  uint16_t spill_vgprs = 0;                 // kept for spilled SGPRs, one in each lane
  uint32_t sgpr_slots = 0, vgpr_slots = 0;  // dwords of room for spills
  uint32_t spilled_sgprs = 0, spilled_vgprs = 0;

  int vgprs_set_aside() const { return reduction_vgprs + spill_vgprs; }
};

// Owns its instructions, which live as long as it does.
class Program {
 public:
  ShaderInfo info;
  Form form = Form::Structured;
  std::vector<Block> blocks = std::vector<Block>(1);
  std::vector<RegClass> classes = std::vector<RegClass>(1);  // by temp id
  Usage usage;

  const LaneMasks& masks() const { return lane_masks(info.target.wave_size); }

  // The whole of a structured program.
  std::vector<Instruction*>& body() { return blocks[0].instructions; }
  const std::vector<Instruction*>& body() const { return blocks[0].instructions; }

  uint32_t temp_count() const { return static_cast<uint32_t>(classes.size()); }  // one more than the greatest id
  Temp make_temp(RegClass rc) {
    classes.push_back(rc);
    return {temp_count() - 1, rc};
  }
  // An instruction that is in no block yet. Marks the operand that its opcode reads as SCC or M0.
  Instruction* create(Opcode opcode, std::span<const Operand> defs, std::span<const Operand> operands);
  Instruction* create(Opcode opcode, std::initializer_list<Operand> defs, std::initializer_list<Operand> operands) {
    return create(opcode, std::span(defs), std::span(operands));
  }
  Instruction* clone(const Instruction& instruction);
  // A copy to assign to Instruction::operands or defs.
  std::span<Operand> store(std::span<const Operand> operands);

 private:
  using Arena = std::pmr::monotonic_buffer_resource;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
};

std::string_view name_of(Pseudo pseudo);  // "p_create_vector"
std::string_view name_of(const Instruction& instruction);

// How many operands name each temp.
std::vector<uint32_t> count_uses(const Program& program);

// The instruction as isa/ has it, in its shortest encoding. Temps that have no register yet get one of their own file
// each, so that isa::broken_rule can judge it.
isa::Instruction to_hardware(const Instruction& instruction);

// The rule of the hardware that the instruction breaks, or nothing. The combiner can ask before it keeps a rewrite.
std::string_view broken_rule(const Instruction& instruction);

}  // namespace fossilstat::builtin::mir
