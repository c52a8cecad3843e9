#pragma once

#include <string>
#include <string_view>

#include "compiler/builtin/ir/ir.h"

// The IR as text, one instruction to a line. A constant is written where it is used, with its width unless that is 32.
//
//   shader fragment
//   %0:32 = arg frag_coord.0
//   %1:1 = flt %0, 0x3f800000 exact
//   if %1
//   else 0x0
//   endif %0
//   %2:32 = phi
namespace fossilstat::builtin::ir {

std::string print(const Shader& shader);

// Gives exactly the instructions written, unsimplified. Throws Error, naming the line.
Shader parse(std::string_view text);

}  // namespace fossilstat::builtin::ir
