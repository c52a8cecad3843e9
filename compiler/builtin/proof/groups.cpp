// Launches the workgroups of hull, NGG and task shaders, each as full as the shader allows.
#include <algorithm>
#include <cstring>

#include "compiler/builtin/proof/draw.h"

namespace fossilstat::builtin::proof {
namespace {

using emulator::Fault;

// These two are about to wrap round.
constexpr uint32_t first_group_number = (1U << group_number_bits) - 2;
constexpr uint32_t first_task_entry = 2 * task_ring_entries - 1;

struct GroupWork {
  uint32_t first_stage = 0, second_stage = 0;  // invocations
  uint32_t lanes = 0;                          // at least
  std::function<uint32_t(Argument argument, uint32_t thread)> supply;
};

emulator::Workgroup run_group(Launcher& launcher, const emulator::Program& program, const ShaderInfo& info,
                              const GroupWork& work) {
  const uint32_t size = info.target.wave_size, lanes = std::max({work.first_stage, work.second_stage, work.lanes});
  if (lanes > info.workgroup_invocations()) throw Fault("a workgroup needs more lanes than the shader declares");
  const uint32_t waves = info.target.waves_for(lanes);
  emulator::Workgroup group(program, launcher.memory, waves);
  for (uint32_t wave = 0; wave < waves; ++wave) {
    const auto share = [&](uint32_t count) { return std::min(count - std::min(count, wave * size), size); };
    const uint32_t place = info.stage == Stage::Control ? 0 : wave << 24 | waves << 28;
    launcher.start(group.waves[wave], info, leftover_dword, emulator::low_bits(size),
                   [&](Argument argument, unsigned lane) {
                     if (argument.kind != ArgumentKind::WaveInfo) return work.supply(argument, wave * size + lane);
                     return share(work.first_stage) | share(work.second_stage) << 8 | place;
                   });
  }
  group.run();
  return group;
}

void check_exporters(const emulator::Workgroup& group, unsigned target, uint32_t count) {
  for (const emulator::Wave& wave : group.waves) {
    const uint64_t wanted = emulator::low_bits(std::min(count - std::min(count, wave.number * wave.size), wave.size));
    const auto found = wave.exports.find(target);
    if ((found == wave.exports.end() ? 0 : found->second.lanes) != wanted)
      throw Fault("the lanes that export to target {} are not the {} that were allocated", target, count);
    if (wanted != 0 && target == isa::export_target::pos0 && !wave.exported_done)
      throw Fault("a wave ends with no export that says `done`");
  }
  if (count > group.waves.size() * group.program.wave_size)
    throw Fault("more exports are allocated than there are lanes");
}

void collect_exports(const emulator::Workgroup& group, const ShaderInfo& info, std::vector<Primitive>& drawn) {
  for (const emulator::Wave& wave : group.waves) {
    if (wave.allocation.has_value() != (wave.number == 0)) throw Fault("the first wave, and no other, must allocate");
  }
  const uint32_t size = info.target.wave_size;
  const uint32_t vertices = *group.waves[0].allocation & 0xfff, primitives = *group.waves[0].allocation >> 12;
  if (vertices == 0 && primitives != 0) throw Fault("primitives are allocated without vertices");
  check_exporters(group, isa::export_target::pos0, vertices);
  check_exporters(group, isa::export_target::prim, primitives);
  for (uint32_t thread = 0; thread < primitives; ++thread) {
    const emulator::Wave& wave = group.waves[thread / size];
    const uint32_t packed = wave.exports.at(isa::export_target::prim).channels[0][thread % size].defined("a primitive");
    if (packed >> 31 != 0) continue;
    Primitive& primitive =
        drawn.emplace_back(Primitive{.varyings = exported_varyings(info, wave, thread % size, true)});
    for (uint32_t i = 0; i < info.primitives.output_corners; ++i) {
      const uint32_t corner = packed >> 10 * i & 0x3ff;
      if (corner >= vertices) throw Fault("a primitive has a vertex that was not exported");
      primitive.corners.push_back(exported_vertex(info, group.waves[corner / size], corner % size));
    }
  }
}

void shade_hull_group(Launcher& launcher, const emulator::Program& program, const ShaderInfo& info,
                      std::span<const InputPrimitive> patches, uint32_t ring_offset, uint32_t factor_offset) {
  const uint32_t given = launcher.scene.corners, made = info.tessellation.patch_vertices, count = patches.size();
  const auto supply = [&](Argument argument, uint32_t thread) {
    const bool is_point = thread / made < count, is_vertex = thread / given < count;
    switch (argument.kind) {
      case ArgumentKind::PatchRingOffset: return ring_offset;
      case ArgumentKind::FactorRingOffset: return factor_offset;
      case ArgumentKind::PrimitiveId: return is_point ? patches[thread / made].id : leftover_dword;
      case ArgumentKind::ControlIds: return is_point ? thread / made | thread % made << 8 : leftover_dword;
      case ArgumentKind::VertexInGroup: return is_vertex ? thread : leftover_dword;
      default: return is_vertex ? patches[thread / given].corners[thread % given](argument) : leftover_dword;
    }
  };
  run_group(launcher, program, info, {count * given, count * made, 0, supply});
}

PatchLevels read_levels(const Tessellation& modes, std::span<const uint8_t> factors) {
  PatchLevels levels{};
  std::memcpy(&levels[0], factors.data(), sizeof(float) * modes.outer_levels());
  std::memcpy(&levels[4], factors.data() + sizeof(float) * modes.outer_levels(), sizeof(float) * modes.inner_levels());
  if (modes.domain == Tessellation::Isolines) std::swap(levels[0], levels[1]);
  return levels;
}

VertexSource evaluated_vertex(DomainPoint point, uint32_t patch_in_group, uint32_t patch_id) {
  return [=](Argument argument) {
    switch (argument.kind) {
      case ArgumentKind::TessCoord: return std::bit_cast<uint32_t>(point[argument.index]);
      case ArgumentKind::PatchInGroup: return patch_in_group;
      case ArgumentKind::PatchId: return patch_id;
      default: throw Fault("an evaluation shader has no {}", name_of(argument.kind));
    }
  };
}

class GeometryStage {
 public:
  GeometryStage(Launcher& launcher, const CompiledShader& shader)
      : launcher_(launcher), info_(shader.info), program_(Launcher::load(shader)) {
    constexpr uint32_t used = 4 * stream_offset_dwords;
    launcher.make_ring(Ring::StreamCounters, emulator::bytes_of(std::array{number_, used, used, used, used}));
  }

  void shade(const Batch& batch, std::vector<Primitive>& drawn) {
    const GroupLimits& limits = info_.group_limits;
    const uint32_t together = limits.splits_instances ? 1 : info_.primitives.instances;
    const size_t step = std::min(limits.primitives, limits.vertices / info_.primitives.input_corners);
    for (std::span rest(batch.primitives); !rest.empty(); rest = rest.subspan(std::min(step, rest.size()))) {
      for (uint32_t instance = 0; instance < info_.primitives.instances; instance += together)
        shade_group(rest.first(std::min(step, rest.size())), instance, together, batch.patch_ring_offset, drawn);
    }
  }

 private:
  // The vertices are dealt to the lanes backwards, so that a shader must go by what it is told.
  void shade_group(std::span<const InputPrimitive> primitives, uint32_t first_instance_id, uint32_t instances,
                   uint32_t ring_offset, std::vector<Primitive>& drawn) {
    const uint32_t corners = info_.primitives.input_corners, vertices = primitives.size() * corners;
    const uint32_t invocations = primitives.size() * instances;
    if (primitives.front().corners.size() != corners)
      throw Fault("the geometry shader takes another kind of primitive");
    const auto supply = [&](Argument argument, uint32_t thread) {
      const auto lane_of = [&](uint32_t corner) {
        return corner < corners ? vertices - 1 - (thread / instances * corners + corner) : 0xffff;
      };
      const auto if_invoked = [&](auto value) { return thread < invocations ? value() : leftover_dword; };
      const uint32_t vertex = vertices - 1 - thread;
      switch (argument.kind) {
        case ArgumentKind::GroupInfo: return number_ | vertices << 12 | invocations << 22;
        case ArgumentKind::PatchRingOffset: return ring_offset;
        case ArgumentKind::PrimitiveId: return if_invoked([&] { return primitives[thread / instances].id; });
        case ArgumentKind::GeometryInstance: return (first_instance_id + thread % instances) | 0x700;  // edge flags
        case ArgumentKind::InputVertices:
          return if_invoked([&] { return lane_of(2 * argument.index) | lane_of(2 * argument.index + 1) << 16; });
        default:
          return thread < vertices ? primitives[vertex / corners].corners[vertex % corners](argument) : leftover_dword;
      }
    };
    const GroupWork work{vertices, invocations, invocations * info_.primitives.max_vertices, supply};
    collect_exports(run_group(launcher_, program_, info_, work), info_, drawn);
    number_ = (number_ + 1) % (1U << group_number_bits);
  }

  Launcher& launcher_;
  const ShaderInfo& info_;
  const emulator::Program program_;
  uint32_t number_ = first_group_number;
};

void shade_mesh_grid(Launcher& launcher, const CompiledShader& shader, const std::array<uint32_t, 3>& grid,
                     uint32_t task_entry, std::vector<Primitive>& drawn) {
  const emulator::Program program = Launcher::load(shader);
  for (uint32_t group = 0; group < grid[0] * grid[1] * grid[2]; ++group) {
    const auto supply = [&](Argument argument, uint32_t thread) {
      switch (argument.kind) {
        case ArgumentKind::GroupInfo: return group % 2;
        case ArgumentKind::RingEntry: return task_entry;
        case ArgumentKind::NumWorkgroups: return grid[argument.index];
        case ArgumentKind::VertexId: return thread == 0 ? group : leftover_dword;
        default: throw Fault("a mesh shader has no {}", name_of(argument.kind));
      }
    };
    const GroupWork work{1, 1, shader.info.workgroup_invocations(), supply};
    collect_exports(run_group(launcher, program, shader.info, work), shader.info, drawn);
  }
}

}  // namespace

std::vector<Batch> shade_patches(Launcher& launcher, const CompiledShader& hull, const Batch& patches,
                                 const Tessellator& tessellator) {
  const ShaderInfo& info = hull.info;
  const Tessellation& modes = info.tessellation;
  const uint32_t step = std::min(info.group_limits.primitives, info.group_limits.vertices / launcher.scene.corners);
  const uint32_t count = patches.primitives.size(), factor_bytes = 4 * (modes.outer_levels() + modes.inner_levels());
  std::vector<Batch> batches((count + step - 1) / step);
  launcher.make_ring(Ring::Patches, Bytes(batches.size() * patch_ring_block_bytes, 0xcd));
  const std::span<const uint8_t> factors = launcher.make_ring(Ring::Factors, Bytes(count * factor_bytes, 0xcd));
  const emulator::Program program = Launcher::load(hull);
  for (uint32_t first = 0; first < count; first += step) {
    const uint32_t ring_offset = batches[first / step].patch_ring_offset = first / step * patch_ring_block_bytes;
    const std::span group = std::span(patches.primitives).subspan(first, std::min(step, count - first));
    shade_hull_group(launcher, program, info, group, ring_offset, first * factor_bytes);
  }

  std::vector<PatchLevels> levels(count);
  for (uint32_t patch = 0; patch < count; ++patch)
    levels[patch] = read_levels(modes, factors.subspan(patch * factor_bytes));
  const std::vector<std::vector<DomainPoint>> points = tessellator(modes, levels);
  for (uint32_t patch = 0; patch < count; ++patch) {
    std::vector<InputPrimitive>& primitives = batches[patch / step].primitives;
    const uint32_t id = patches.primitives[patch].id;
    for (size_t i = 0; i < points[patch].size(); ++i) {
      if (i % modes.corners() == 0) primitives.push_back({.id = id});
      primitives.back().corners.push_back(evaluated_vertex(points[patch][i], patch % step, id));
    }
  }
  return batches;
}

void shade_geometry(Launcher& launcher, const CompiledShader& shader, std::span<const Batch> batches,
                    std::vector<Primitive>& drawn) {
  GeometryStage stage(launcher, shader);
  for (const Batch& batch : batches) stage.shade(batch, drawn);
}

void shade_meshes(Launcher& launcher, std::span<const CompiledShader> shaders, std::vector<Primitive>& drawn) {
  const std::array<uint32_t, 3>& grid = launcher.scene.workgroups;
  launcher.make_ring(Ring::MeshOutputs, Bytes(2 * mesh_ring_block_bytes, 0xcd));
  if (shaders.front().info.stage == Stage::Mesh) return shade_mesh_grid(launcher, shaders.front(), grid, 0, drawn);

  constexpr uint8_t never_ready = 0xcd;
  launcher.make_ring(Ring::TaskPayloads, Bytes(task_ring_entries * max_payload_bytes, 0xcd));
  const std::span<const uint8_t> draws =
      launcher.make_ring(Ring::TaskDraws, Bytes(task_ring_entries * task_draw_bytes, never_ready));
  dispatch(launcher, shaders.front(), first_task_entry);
  for (uint32_t entry = first_task_entry; entry - first_task_entry < grid[0] * grid[1] * grid[2]; ++entry) {
    const std::span<const uint8_t> bytes = draws.subspan(entry % task_ring_entries * task_draw_bytes);
    if (bytes[12] != entry / task_ring_entries % 2) throw Fault("a task workgroup's entry is not marked as ready");
    std::array<uint32_t, 3> launched{};
    std::memcpy(launched.data(), bytes.data(), sizeof launched);
    if (std::ranges::max(launched) > 64) throw Fault("a task workgroup launches more than any test does");
    shade_mesh_grid(launcher, shaders[1], launched, entry, drawn);
  }
}

}  // namespace fossilstat::builtin::proof
