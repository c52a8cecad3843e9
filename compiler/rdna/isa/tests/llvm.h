#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// LLVM's tools for gfx1030: a second opinion on encodings and on what instructions do.
namespace fossilstat::rdna::llvm {

struct Assembled {
  std::vector<uint32_t> code;
  std::string errors;  // when not empty there is no code
};
Assembled assemble(std::string_view text, unsigned wave_size = 64);

struct Disassembled {
  std::vector<std::string> lines;  // one for each instruction
  std::string errors;              // names the encodings it does not know
};
Disassembled disassemble(std::span<const uint32_t> code, unsigned wave_size = 64);

// The machine code that llc makes of a module of LLVM IR.
Assembled compile(std::string_view module, unsigned wave_size = 64);

}  // namespace fossilstat::rdna::llvm
