#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/builtin/abi/stage.h"
#include "compiler/builtin/abi/target.h"
#include "compiler/rdna/isa/instruction.h"

// What a compiled shader and the driver that would launch it agree on. docs/builtin-abi.md is the whole account.
namespace fossilstat::builtin {

namespace isa = rdna::isa;

// A pointer that takes one dword lies in the 4 GiB that have this upper half.
inline constexpr uint32_t pointer_high_half = 0xffff8000;
inline constexpr uint32_t max_shared_bytes = 65536;

// What a wave finds in its registers when it starts, in the order of those registers.
enum class ArgumentKind : uint8_t {
  // User SGPRs, which the driver fills.
  ScratchBase,         // index 0, 1: always s[0:1]
  DescriptorSet,       // index: the set, below direct_set_count. A pointer
  DescriptorSetTable,  // a pointer to the pointers of all sets
  ResourceHeap,        // a pointer
  SamplerHeap,         // a pointer
  EmbeddedSamplers,    // index: the stage. A pointer to a sampler's descriptor for each of its mappings
  PushConstants,       // a pointer to the push constants, which the dynamic buffers' descriptors follow
  ConstantData,        // a pointer to ShaderInfo::constant_data
  VertexBuffers,       // a pointer to a buffer descriptor for each vertex binding
  StreamBuffers,       // a pointer to a buffer descriptor for each transform feedback buffer
  SampleOffsets,       // a pointer to each sample's offset from the pixel's centre, as two floats
  Rings,               // a pointer to a buffer descriptor for each Ring
  BaseVertex,
  BaseInstance,
  DrawIndex,
  ViewIndex,
  RingEntry,           // where in the task rings a dispatch begins, or a mesh workgroup's payload lies
  PatchVertices,       // of the patches that are drawn, where that is dynamic
  ProvokesWithLast,    // 1 or 0, where the provoking vertex is dynamic
  NumWorkgroups,       // index: the axis
  InlinePushConstant,  // index: which dword of the push constants
  // System SGPRs, which the hardware fills.
  WorkgroupId,    // index: the axis
  WorkgroupInfo,  // bits 0-5: waves in the workgroup; bits 6-11: this wave's number
  PrimitiveMask,  // goes in M0 for interpolation
  StreamConfig,   // bits 16-22: how many of the wave's vertices transform feedback has room for
  StreamIndex,    // how many vertices it has written before this wave's
  StreamOffset,   // index: the buffer. Where it began to write, in dwords
  GroupInfo,      // NGG. Bits 0-11: the workgroup's number; 12-20: its vertices; 22-30: its geometry invocations
  WaveInfo,  // bits 0-7, 8-15: this wave's lanes for the first and second stage. NGG: 24-27: its number; 28-31: waves
  PatchRingOffset,   // where the hull workgroup's patches begin, in bytes
  FactorRingOffset,  // likewise its tessellation levels
  ScratchOffset,     // this wave's bytes from ScratchBase
  // VGPRs.
  LocalInvocationId,  // index: the axis, and the register
  VertexId,           // without BaseVertex. In a mesh workgroup's first lane, the workgroup's number
  InstanceId,         // without BaseInstance
  VertexAttribute,    // index: 4 × location + component. Only where the vertex input is unknown
  VertexInGroup,      // the vertex's number in its hull workgroup
  TessCoord,          // index: u, v
  PatchInGroup,       // the number of the evaluated patch in its hull workgroup
  PatchId,            // and in the draw
  PrimitiveId,        // of a control or a geometry invocation
  ControlIds,         // bits 0-7: the patch's number in the workgroup; bits 8-12: the control point's
  InputVertices,      // index: which pair. 16 bits for each corner: the lane of the workgroup that shaded it
  GeometryInstance,   // in bits 0-6
  PerspectiveSample,  // the barycentric pairs have index 0 for i and 1 for j
  PerspectiveCenter,
  PerspectiveCentroid,
  LinearSample,
  LinearCenter,
  LinearCentroid,
  FragCoord,       // index: x, y, z, w. The fourth is w, not its reciprocal
  FrontFace,       // not zero when the primitive faces the front
  Ancillary,       // bits 8-11: the sample's number
  SampleCoverage,  // the pixel's covered samples
};
inline constexpr unsigned argument_kind_count = static_cast<unsigned>(ArgumentKind::SampleCoverage) + 1;

std::string_view name_of(ArgumentKind kind);  // "descriptor_set"
constexpr bool is_vgpr(ArgumentKind kind) { return kind >= ArgumentKind::LocalInvocationId; }
constexpr bool is_user_sgpr(ArgumentKind kind) { return kind <= ArgumentKind::InlinePushConstant; }

// One dword.
struct Argument {
  ArgumentKind kind = ArgumentKind::ScratchBase;
  uint8_t index = 0;

  auto operator<=>(const Argument&) const = default;
};

struct ArgumentSlot {
  Argument argument;
  uint16_t reg = 0;  // the number of an SGPR or, if is_vgpr(argument.kind), a VGPR
};

struct ArgumentLayout {
  std::vector<ArgumentSlot> slots;  // sorted by argument
  uint16_t sgpr_count = 0;          // registers that the launch writes
  uint16_t vgpr_count = 0;

  std::optional<uint16_t> find(Argument argument) const;
};

inline constexpr unsigned direct_set_count = 8;
constexpr unsigned max_user_sgprs(Stage stage) { return is_dispatched(stage) ? 16 : 32; }

// Gives a register to each of `used`, which may repeat, and to those that a stage always has: the scratch arguments,
// and in a fragment shader PrimitiveMask and a barycentric pair.
ArgumentLayout assign_arguments(Stage stage, std::span<const Argument> used);

// Locations from 32 up stand for built-ins that travel as varyings.
inline constexpr uint8_t user_location_count = 32;
inline constexpr uint8_t location_layer = 32;
inline constexpr uint8_t location_viewport = 33;
inline constexpr uint8_t location_primitive_id = 34;
inline constexpr uint8_t location_point_coord = 35;
inline constexpr uint8_t location_clip_distance = 36;  // and 37
inline constexpr uint8_t location_cull_distance = 38;  // and 39
inline constexpr uint8_t location_count = 40;

inline constexpr uint8_t no_varying = 0xff;

// Four dwords that the last stage before the rasteriser exports, or that a fragment shader reads as an attribute.
struct Parameter {
  std::array<uint8_t, 4> varyings = {no_varying, no_varying, no_varying, no_varying};  // 4 × location + component
  bool flat = false;
  bool per_primitive = false;  // from a mesh shader. These come last
};

// How a colour is exported. The 16-bit forms are compressed exports: red and green in one dword, blue and alpha in
// the next.
enum class ColourExport : uint8_t { None, R32, Rg32, Rgba32, Float16, Unorm16, Snorm16, Uint16, Sint16 };
inline constexpr unsigned max_colour_attachments = 8;

// The MODE register.
struct FloatMode {
  bool keep_denormals_32 = false;
  bool keep_denormals_16_64 = true;
  bool truncate_32 = false;  // round towards zero, and not to nearest even
  bool truncate_16_64 = false;
  // Whether the shader asks for what those four say.
  bool states_denormals_32 = false, states_denormals_16_64 = false;
  bool states_rounding_32 = false, states_rounding_16_64 = false;
  // SignedZeroInfNanPreserve: rewrites that are wrong for those values are forbidden.
  bool preserve_special_16 = false;
  bool preserve_special_32 = false;
  bool preserve_special_64 = false;

  bool truncates(unsigned bits) const { return bits == 32 ? truncate_32 : truncate_16_64; }
  // Whether arithmetic gives the same results under both.
  bool computes_like(const FloatMode& other) const {
    return keep_denormals_32 == other.keep_denormals_32 && keep_denormals_16_64 == other.keep_denormals_16_64 &&
           truncate_32 == other.truncate_32 && truncate_16_64 == other.truncate_16_64;
  }
};

// What a shader is promised when it reaches past a resource. The hardware keeps robustBufferAccess and
// robustImageAccess2 by itself.
struct Robustness {
  bool buffers = false;       // robustBufferAccess2, for uniform or storage buffers
  bool vertex_input = false;  // likewise
  bool null_descriptors = true;
};

// What a driver must know of a shader besides its code.
struct ShaderInfo {
  Stage stage = Stage::Compute;
  std::optional<Stage> first_stage;  // that has been merged into it
  Target target = wave64;
  FloatMode float_mode;
  Robustness robustness;
  ArgumentLayout arguments;            // filled by instruction selection
  uint32_t scratch_bytes = 0;          // of each lane, for arrays; spills go after them
  std::vector<uint8_t> constant_data;  // tables that the shader indexes

  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};  // once a merged shader is lowered, the hardware's largest
  uint32_t shared_bytes = 0;

  Tessellation tessellation;
  Primitives primitives;
  GroupLimits group_limits;
  std::vector<Capture> captures;

  std::vector<Parameter> parameters;  // its exports, or a fragment shader's attributes
  uint64_t moved_locations = 0;       // those that carry arithmetic moved out of the fragment shader
  uint32_t moved_digest = 0;          // of that arithmetic
  uint32_t input_count = 0;           // locations read, for the statistic
  uint32_t output_count = 0;          // locations or attachments written, likewise

  std::array<ColourExport, max_colour_attachments> colour_exports{};
  bool runs_per_sample = false;

  uint32_t workgroup_invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
};

}  // namespace fossilstat::builtin
