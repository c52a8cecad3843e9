#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The stages of a pipeline, and what their execution modes say about the primitives that pass between them.
namespace fossilstat::builtin {

// In the order of a pipeline.
enum class Stage : uint8_t { Vertex, Control, Evaluation, Geometry, Task, Mesh, Fragment, Compute };
inline constexpr std::array all_stages = {Stage::Vertex, Stage::Control, Stage::Evaluation, Stage::Geometry,
                                          Stage::Task,   Stage::Mesh,    Stage::Fragment,   Stage::Compute};

std::string_view name_of(Stage stage);   // as RADV calls it: "tessellation control"
std::string_view word_for(Stage stage);  // as the IR's text does: "control"
std::optional<Stage> stage_for(std::string_view word);
uint32_t vulkan_bit_of(Stage stage);

// The hardware runs a task shader as a compute shader.
constexpr bool is_dispatched(Stage stage) { return stage == Stage::Task || stage == Stage::Compute; }
constexpr bool declares_workgroup(Stage stage) { return is_dispatched(stage) || stage == Stage::Mesh; }
// It becomes one shader with the stage before it.
constexpr bool absorbs_previous(Stage stage) { return stage == Stage::Control || stage == Stage::Geometry; }
// It runs as a hull or an NGG shader, whose waves are told how many lanes have work, and must set exec themselves.
constexpr bool is_merged(Stage stage) { return absorbs_previous(stage) || stage == Stage::Mesh; }

// From the modes of both tessellation stages.
struct Tessellation {
  enum Domain : uint8_t { None, Isolines, Triangles, Quads };
  enum Spacing : uint8_t { Equal, FractionalEven, FractionalOdd };

  Domain domain = None;
  Spacing spacing = Equal;
  bool clockwise = false;
  bool point_mode = false;
  uint8_t patch_vertices = 0;  // that the control stage gives

  uint32_t outer_levels() const { return domain + 1; }
  uint32_t inner_levels() const { return domain - 1; }
  uint32_t corners() const { return point_mode ? 1 : domain == Isolines ? 2 : 3; }
  bool operator==(const Tessellation&) const = default;
};

// Of a geometry or a mesh shader.
struct Primitives {
  uint32_t input_corners = 0;   // adjacent vertices included
  uint32_t output_corners = 0;  // 1, 2 or 3
  uint32_t max_vertices = 0;    // of one geometry invocation, or of a mesh workgroup
  uint32_t max_primitives = 0;  // of a mesh workgroup
  uint32_t instances = 1;       // geometry invocations for each input primitive
};

// The most work that the hardware may put in one workgroup of a control or a geometry shader.
struct GroupLimits {
  uint32_t vertices = 0;          // for the stage before it
  uint32_t primitives = 0;        // or patches
  bool splits_instances = false;  // each geometry invocation has a workgroup to itself
};

inline constexpr uint32_t max_patch_vertices = 32;
inline constexpr uint32_t max_geometry_instances = 32;
inline constexpr uint32_t max_group_lanes = 256;  // of a merged shader, each of which can export one vertex
inline constexpr uint32_t max_ngg_shared_bytes = 32768;
inline constexpr uint32_t stream_count = 4, stream_buffer_count = 4;

// One output that transform feedback records.
struct Capture {
  enum Form : uint8_t { Dword, Half, Short };  // the last two travel as dwords, and are stored in 16 bits

  uint8_t stream = 0;
  uint8_t buffer = 0;
  uint8_t slot = 0;
  Form form = Dword;
  uint32_t offset = 0;
  uint32_t stride = 0;
};

// The buffers that pass data between the hardware's stages, in the order of their descriptors.
enum class Ring : uint8_t { Factors, Patches, TaskDraws, TaskPayloads, MeshOutputs, StreamCounters };
inline constexpr uint32_t ring_count = static_cast<uint32_t>(Ring::StreamCounters) + 1;
inline constexpr uint32_t patch_ring_block_bytes = 32768;  // for one hull workgroup
inline constexpr uint32_t task_ring_entries = 256, task_draw_bytes = 16, max_payload_bytes = 16384;
inline constexpr uint32_t mesh_ring_block_bytes = 512 << 10;  // for one workgroup
inline constexpr uint32_t group_number_bits = 12;             // the low ones of GroupInfo

}  // namespace fossilstat::builtin
