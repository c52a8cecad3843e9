#pragma once

#include <cstdint>

// What is newer than the SPIR-V headers of Debian 12.
namespace fossilstat::builtin::spirv::newer {

inline constexpr uint32_t op_type_untyped_pointer = 4417, op_untyped_variable = 4418;
inline constexpr uint32_t op_untyped_access_chain = 4419, op_untyped_in_bounds_access_chain = 4420;
inline constexpr uint32_t op_untyped_ptr_access_chain = 4423, op_untyped_in_bounds_ptr_access_chain = 4424;
inline constexpr uint32_t op_untyped_array_length = 4425, op_untyped_prefetch = 4426;
inline constexpr uint32_t op_fma = 4427;
inline constexpr uint32_t op_ext_inst_with_forward_refs = 4433;
inline constexpr uint32_t op_constant_composite_replicate = 4461;
inline constexpr uint32_t op_spec_constant_composite_replicate = 4462;
inline constexpr uint32_t op_composite_construct_replicate = 4463;
inline constexpr uint32_t op_type_buffer = 5115, op_buffer_pointer = 5119, op_untyped_image_texel_pointer = 5126;
inline constexpr uint32_t op_member_decorate_id = 5127, op_constant_size_of = 5129;

inline constexpr uint32_t built_in_sampler_heap = 5122, built_in_resource_heap = 5123;
inline constexpr uint32_t decoration_array_stride_id = 5124, decoration_offset_id = 5125;

inline constexpr uint32_t capability_untyped_pointers = 4473;
inline constexpr uint32_t capability_descriptor_heap = 5128;
inline constexpr uint32_t capability_replicated_composites = 6024;
inline constexpr uint32_t capability_float_controls_2 = 6029;
inline constexpr uint32_t capability_fma = 6030;

inline constexpr uint32_t mode_maximally_reconverges = 6023;
inline constexpr uint32_t mode_fast_math_default = 6028;

// NotNaN, NotInf, NSZ, AllowRecip, AllowContract, AllowReassoc and AllowTransform.
inline constexpr uint32_t all_fast_math = 0x7000f;
inline constexpr uint32_t allow_contract = 0x10000, allow_transform = 0x40000;

}  // namespace fossilstat::builtin::spirv::newer
