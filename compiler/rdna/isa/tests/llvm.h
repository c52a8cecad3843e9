#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// LLVM's tools for gfx1030 in wave64: a second opinion on encodings and on what instructions do.
namespace fossilstat::rdna::llvm {

struct Assembled {
  std::vector<uint32_t> code;
  std::string errors;  // when not empty there is no code
};
Assembled assemble(std::string_view text);

struct Disassembled {
  std::vector<std::string> lines;  // one for each instruction
  std::string errors;              // names the encodings it does not know
};
Disassembled disassemble(std::span<const uint32_t> code);

// The machine code that llc makes of a module of LLVM IR.
Assembled compile(std::string_view module);

}  // namespace fossilstat::rdna::llvm
