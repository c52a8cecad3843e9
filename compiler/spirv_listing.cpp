#include "compiler/spirv_listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <spirv-tools/libspirv.hpp>

#include "core/spirv.h"

namespace fossilstat {

std::string disassemble_spirv(std::span<const uint32_t> module) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { complaint = message; });
  std::string text;
  constexpr uint32_t options = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  if (tools.Disassemble(module.data(), module.size(), &text, options)) return text;
  text = fmt::format("; SPIRV-Tools cannot read this module: {}\n", complaint);
  const bool is_whole = walk_spirv(module, [&](uint32_t opcode, std::span<const uint32_t> operands) {
    text += fmt::format("Op{} {}\n", opcode, fmt::join(operands, " "));
  });
  return is_whole ? text : text + "; the rest is damaged\n";
}

}  // namespace fossilstat
