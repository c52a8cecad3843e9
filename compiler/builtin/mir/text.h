#pragma once

#include <string>
#include <string_view>

#include "compiler/builtin/mir/mir.h"

// The machine IR as text, an instruction a line:
//
//   compute 64 1 1                          the stage; for compute, the workgroup's size; then wave32 if it is so
//   %1:v1@v0, %2:s1@s2 = p_start            a temp's class, and its register if it has one
//   %3:v1 = v_add_f32 %1, 0.5 neg=1 clamp   constants are 7, -1, 0x3f000000 or 0.5, and with an L 64 bits wide
//   %4:s1@scc = s_cmp_eq_u32 %2, 0
//   exp %3, _, undef:v1, _ mask=5           _ is absent; exec, v4 and s[2:3] are registers
//
// In later forms the first line also names the form, and "b3: linear=1,2 logical=0 loops=1" starts a block.
// A semicolon starts a comment.
namespace fossilstat::builtin::mir {

std::string to_text(const Instruction& instruction);
std::string to_text(const Program& program);

// Throws Error, naming the line. Without a first line that names a stage, the program is a compute shader.
Program parse_program(std::string_view text);

}  // namespace fossilstat::builtin::mir
