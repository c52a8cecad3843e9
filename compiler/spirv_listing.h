#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace fossilstat {

inline constexpr const char* spirv_listing = "spirv";

// What spirv-dis prints. A module that is newer than our SPIRV-Tools is given as the numbers of each instruction.
std::string disassemble_spirv(std::span<const uint32_t> module);

}  // namespace fossilstat
