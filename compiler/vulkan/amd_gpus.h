#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/process.h"
#include "core/run_info.h"

// The names by which Mesa knows AMD's GPU families, in lower case.
namespace fossilstat::vulkan {

inline constexpr const char* force_family_variable = "RADV_FORCE_FAMILY";
inline constexpr const char* shim_gpu_variable = "AMDGPU_GPU_ID";

// How a worker's error begins when RADV loads but does not act as the GPU.
inline constexpr std::string_view no_such_radv_device = "the driver offers no RADV device";

// For the compiler "radv": --gpu, or else what the two variables above say, or else navi21.
std::string wanted_amd_gpu(const CompilerSettings& settings, const Environment& environment);

// `gpu`, and then what other versions of Mesa call the same family.
std::vector<std::string> spellings_of(std::string_view gpu);
// One name for all spellings of a family.
std::string usual_spelling(std::string_view gpu);
// Every spelling that we know. A newer driver may have more.
std::vector<std::string> known_amd_gpus();

// "navi21" from "AMD Radeon RX 6800 (RADV NAVI21)". Empty for the device of another driver.
std::string amd_gpu_in(std::string_view device_name);

}  // namespace fossilstat::vulkan
