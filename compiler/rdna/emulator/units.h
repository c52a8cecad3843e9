#pragma once

#include "compiler/rdna/emulator/workgroup.h"

// The execution units. Each runs one instruction of its formats for one wave.
namespace fossilstat::rdna::emulator {

void run_scalar(Wave& wave, const isa::Instruction& instruction);
void run_vector(Wave& wave, const isa::Instruction& instruction);
void run_interpolation(Wave& wave, const isa::Instruction& instruction);
void run_export(Wave& wave, const isa::Instruction& instruction);
void run_scalar_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_shared_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_vector_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_image(Wave& wave, const isa::Instruction& instruction, World& world);

}  // namespace fossilstat::rdna::emulator
