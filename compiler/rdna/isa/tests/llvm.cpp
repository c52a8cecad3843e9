#include "compiler/rdna/isa/tests/llvm.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "compiler/rdna/isa/encoding.h"
#include "core/error.h"
#include "core/process.h"
#include "core/text.h"

namespace fossilstat::rdna::llvm {
namespace {

// Version 14 lacks some of the scalar loads.
constexpr unsigned oldest_version = 15, newest_imaginable_version = 99;

// What follows the tools' names in $PATH: nothing, or a version such as Debian's "-19".
std::string find_suffix() {
  const std::string path = current_environment()["PATH"];
  const auto is_usable = [&](const std::string& tool) {
    const auto has_it = [&](std::string_view folder) { return exists(Path(folder) / tool); };
    if (std::ranges::none_of(split(path, ':'), has_it)) return false;
    const std::string about = run_command({.arguments = {tool, "--version"}}).out;
    const size_t at = about.find("version ");
    return at != std::string::npos && parse_number<unsigned>(split(about.substr(at + 8), '.')[0]) >= oldest_version;
  };
  if (is_usable("llvm-mc")) return "";
  for (unsigned version = newest_imaginable_version; version >= oldest_version; --version)
    if (is_usable(fmt::format("llvm-mc-{}", version))) return fmt::format("-{}", version);
  throw Error("$PATH has no llvm-mc of version {} or later; install LLVM", oldest_version);
}

CommandResult run_tool(const std::string& tool, const char* mode, std::string_view input, unsigned wave_size) {
  static const std::string suffix = find_suffix();
  const std::string size = fmt::format("-mattr=+wavefrontsize{},-wavefrontsize{}", wave_size, 96 - wave_size);
  return run_command({.arguments = {tool + suffix, "-mcpu=gfx1030", size, mode, "-o", "-",
                                    tool == "llc" ? "-march=amdgcn" : "-arch=amdgcn"},
                      .input = std::string(input)});
}

// A v_cmpx writes exec whatever the result field of its long form holds. We and LLVM 15 leave zero there. Later
// versions put exec there, and warn of anything else.
void fill_cmpx_results(std::span<uint32_t> code, uint32_t field) {
  for (size_t position = 0; position < code.size();) {
    uint32_t& word = code[position];
    const isa::Instruction instruction = isa::decode(code, position);
    const isa::OpInfo& op = isa::info(instruction.op);
    if (instruction.encoding == isa::Encoding::Vop3 && op.cmpx == instruction.op) word = (word & ~0xffU) | field;
  }
}
constexpr uint32_t exec_field = 0x7e;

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

Assembled assemble(std::string_view text, unsigned wave_size) {
  Assembled assembled = code_section(run_tool("llvm-mc", "-filetype=obj", text, wave_size));
  fill_cmpx_results(assembled.code, 0);
  return assembled;
}

Assembled compile(std::string_view module, unsigned wave_size) {
  return code_section(run_tool("llc", "-filetype=obj", module, wave_size));
}

Disassembled disassemble(std::span<const uint32_t> ours, unsigned wave_size) {
  std::vector<uint32_t> code(ours.begin(), ours.end());
  fill_cmpx_results(code, exec_field);
  std::string bytes;
  for (const uint32_t word : code)
    bytes += fmt::format("{} {} {} {}\n", word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24);
  const CommandResult result = run_tool("llvm-mc", "-disassemble", bytes, wave_size);
  Disassembled listing{.errors = result.err};
  for (const std::string_view line : split(result.out, '\n')) {
    std::string text(trim(line));
    if (const size_t gap = text.find("  "); gap != std::string::npos) text.erase(gap, 1);  // in some versions
    if (!text.empty() && text[0] != '.') listing.lines.push_back(std::move(text));
  }
  return listing;
}

}  // namespace fossilstat::rdna::llvm
