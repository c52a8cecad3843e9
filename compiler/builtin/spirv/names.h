#pragma once

#include <cstdint>
#include <string>

namespace fossilstat::builtin::spirv {

enum class Named : uint8_t { Opcode, BuiltIn, Capability, ExecutionMode, StorageClass };

// The specification's name, or the number for one that is newer than our headers.
std::string name_of(Named kind, uint32_t value);

}  // namespace fossilstat::builtin::spirv
