#pragma once

#include <cstdint>

// What is newer than the SPIR-V headers of Debian 12.
namespace fossilstat::builtin::spirv::newer {

inline constexpr uint32_t op_ext_inst_with_forward_refs = 4433;
inline constexpr uint32_t op_constant_composite_replicate = 4461;
inline constexpr uint32_t op_spec_constant_composite_replicate = 4462;
inline constexpr uint32_t op_composite_construct_replicate = 4463;

inline constexpr uint32_t capability_replicated_composites = 6024;
inline constexpr uint32_t capability_float_controls_2 = 6029;

inline constexpr uint32_t mode_maximally_reconverges = 6023;
inline constexpr uint32_t mode_fast_math_default = 6028;

// NotNaN, NotInf, NSZ, AllowRecip, AllowContract, AllowReassoc and AllowTransform. With any less, code is exact.
inline constexpr uint32_t all_fast_math = 0x7000f;

}  // namespace fossilstat::builtin::spirv::newer
