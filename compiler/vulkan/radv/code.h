#pragma once

#include "compiler/rdna/execute/binary.h"
#include "compiler/vulkan/stage_setup.h"
#include "core/run_info.h"

// RADV's machine code, as an rdna::Binary.
namespace fossilstat::vulkan::radv {

// Whether it is RADV, for an RDNA2 GPU.
bool gives_code(const CompilerInfo& compiler);

// Packed. It is looked for in `data` (see DriverObject::driver_data), or else in the shader's assembly listing. That
// does not tell how the shader is launched, and leaves Binary::interface empty.
// Throws Unsupported, with the reason, unless what is found agrees with the shader's statistics.
std::string code_of(const ShaderStats& shader, VkShaderStageFlags stages, const StageSetup& setup,
                    std::span<const std::string> data);

// Gives code that came from a listing the launch of `known`, which the same driver compiled from the same shader.
void borrow_launch(rdna::Binary& listed, const rdna::Binary& known);

}  // namespace fossilstat::vulkan::radv
