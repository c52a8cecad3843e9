#pragma once

#include <cstdint>
#include <optional>
#include <span>

// How a SPIR-V module is framed. Each instruction's first word has its length in words above its opcode.
namespace fossilstat {

inline constexpr size_t spirv_header_words = 5;

inline bool has_spirv_header(std::span<const uint32_t> module) {
  constexpr uint32_t magic_number = 0x07230203;
  return module.size() >= spirv_header_words && module[0] == magic_number;
}

// Calls visit(opcode, operands) for each instruction after the header, up to the first whose opcode is `stop_before`.
// Returns false if it meets one whose length is zero or runs past the module's end.
template <class Visit>
[[nodiscard]] bool walk_spirv(std::span<const uint32_t> module, Visit visit, std::optional<uint32_t> stop_before = {}) {
  for (size_t at = spirv_header_words; at < module.size();) {
    const uint32_t opcode = module[at] & 0xffff, length = module[at] >> 16;
    if (opcode == stop_before) break;
    if (length == 0 || length > module.size() - at) return false;
    visit(opcode, module.subspan(at + 1, length - 1));
    at += length;
  }
  return true;
}

}  // namespace fossilstat
