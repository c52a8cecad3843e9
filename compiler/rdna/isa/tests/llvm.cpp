#include "compiler/rdna/isa/tests/llvm.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"

namespace fossilstat::builtin::llvm {
namespace {

CommandResult run_tool(const char* tool, const char* mode, std::string_view input) {
  return run_command({.arguments = {tool, "-mcpu=gfx1030", "-mattr=+wavefrontsize64,-wavefrontsize32", mode, "-o", "-",
                                    std::string_view(tool) == LLC ? "-march=amdgcn" : "-arch=amdgcn"},
                      .input = std::string(input)});
}

template <class Header>
Header header_at(const std::string& object, size_t offset) {
  Header header;
  if (offset + sizeof header > object.size()) throw Error("LLVM's object file is cut short");
  std::memcpy(&header, object.data() + offset, sizeof header);
  return header;
}

Assembled code_section(const CommandResult& result) {
  if (result.status != 0) return {.errors = result.err};
  const auto file = header_at<Elf64_Ehdr>(result.out, 0);
  for (unsigned i = 0; i < file.e_shnum; ++i) {
    const auto section = header_at<Elf64_Shdr>(result.out, file.e_shoff + i * sizeof(Elf64_Shdr));
    if ((section.sh_flags & SHF_EXECINSTR) == 0) continue;
    std::vector<uint32_t> code(section.sh_size / 4);
    result.out.copy(reinterpret_cast<char*>(code.data()), 4 * code.size(), section.sh_offset);
    return {std::move(code)};
  }
  return {.errors = "the object file has no code"};
}

}  // namespace

Assembled assemble(std::string_view text) { return code_section(run_tool(LLVM_MC, "-filetype=obj", text)); }

Assembled compile(std::string_view module) { return code_section(run_tool(LLC, "-filetype=obj", module)); }

Disassembled disassemble(std::span<const uint32_t> code) {
  std::string bytes;
  for (const uint32_t word : code)
    bytes += fmt::format("{} {} {} {}\n", word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24);
  const CommandResult result = run_tool(LLVM_MC, "-disassemble", bytes);
  Disassembled listing{.errors = result.err};
  for (const std::string_view line : split(result.out, '\n'))
    if (const std::string_view text = trim(line); !text.empty() && text[0] != '.') listing.lines.emplace_back(text);
  return listing;
}

}  // namespace fossilstat::builtin::llvm
