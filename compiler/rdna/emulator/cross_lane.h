#pragma once

#include "compiler/rdna/emulator/wave.h"

// The vector ALU's ways from one lane to another.
namespace fossilstat::rdna::emulator {

// Runs v_readlane, v_permlane and their like. False if the instruction is none of them.
bool run_lane_instruction(Wave& wave, const isa::Instruction& instruction);

// What DPP makes of the first source. Lanes that it masks, or that have nothing to read, drop out of `lanes`.
Lanes read_across(Wave& wave, const isa::Instruction& instruction, uint64_t& lanes);

}  // namespace fossilstat::rdna::emulator
