#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/rdna/isa/instruction.h"

// Instructions to machine code and text, and back from machine code.
namespace fossilstat::rdna::isa {

// The rule of the hardware that the instruction breaks, or nothing: operand kinds, alignment, the limit of scalar
// sources, and modifiers that its opcode or encoding lacks.
std::string_view broken_hardware_rule(const Instruction& instruction);
// Likewise, and what the hardware takes but LLVM's assembler does not. Our own code keeps to these.
std::string_view broken_rule(const Instruction& instruction);

// Native where the operands and modifiers fit it, else Vop3. An Sdwa or Dpp encoding is kept.
Encoding shortest_encoding(const Instruction& instruction);

// Appends the instruction's words. Throws CompileError, naming the instruction, if it breaks a rule of the hardware.
void encode(const Instruction& instruction, std::vector<uint32_t>& code);

// Reads the instruction at code[position] and moves past it. Throws Error if it is cut short, or if its opcode or any
// of its bits is unknown. What it returns encodes back to the same words.
Instruction decode(std::span<const uint32_t> code, size_t& position, unsigned wave_size = 64);

// One line in llvm-mc's syntax; a jump shows its distance.
std::string to_text(const Instruction& instruction);

std::string export_target_name(unsigned target);  // "mrt0"

// A listing that llvm-mc assembles to the same words: one instruction a line, with labels where jumps land.
std::string disassemble(std::span<const uint32_t> code, unsigned wave_size = 64);

}  // namespace fossilstat::rdna::isa
