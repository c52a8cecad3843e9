#include "compiler/builtin/proof/draw.h"

#include <algorithm>

namespace fossilstat::builtin::proof {
namespace {

using emulator::Fault;

// What the prologue leaves for a shader whose vertex input is open.
uint32_t fetch_attribute(const Scene& scene, unsigned index, uint32_t vertex, uint32_t instance) {
  const auto attribute = std::ranges::find(scene.attributes, index / 4, &VertexAttribute::location);
  if (attribute == scene.attributes.end()) return 0;
  const uint32_t element = !attribute->per_instance  ? first_vertex + vertex
                           : attribute->divisor == 0 ? first_instance
                                                     : first_instance + instance / attribute->divisor;
  const auto& [stride, bytes] = scene.vertex_buffers[attribute->binding];
  return texel_format(attribute->format)
      .read(std::span(bytes).subspan(element * stride + attribute->offset))[index % 4];
}

Batch assemble_input(const Scene& scene) {
  Batch batch;
  for (uint32_t instance = 0; instance < scene.instances; ++instance) {
    for (uint32_t vertex = 0; vertex < scene.vertices / scene.corners * scene.corners; ++vertex) {
      if (vertex % scene.corners == 0) batch.primitives.push_back({.id = vertex / scene.corners});
      batch.primitives.back().corners.emplace_back([&scene, vertex, instance](Argument argument) {
        switch (argument.kind) {
          case ArgumentKind::VertexId: return vertex;
          case ArgumentKind::InstanceId: return instance;
          case ArgumentKind::VertexAttribute: return fetch_attribute(scene, argument.index, vertex, instance);
          default: throw Fault("a vertex shader has no {}", name_of(argument.kind));
        }
      });
    }
  }
  return batch;
}

// The hardware's plain vertex stage, which counts the records of transform feedback itself.
class VertexStage {
 public:
  VertexStage(Launcher& launcher, const CompiledShader& shader)
      : launcher_(launcher), info_(shader.info), program_(Launcher::load(shader)) {}

  void shade(const Batch& batch, std::vector<Primitive>& drawn) {
    std::vector<const VertexSource*> sources;
    for (const InputPrimitive& primitive : batch.primitives)
      for (const VertexSource& corner : primitive.corners) sources.push_back(&corner);
    if (sources.empty()) return;
    room_ = record_room(batch.primitives.front().corners.size());
    std::vector<Vertex> vertices;
    for (size_t first = 0; first < sources.size(); first += info_.target.wave_size) {
      const size_t count = std::min<size_t>(info_.target.wave_size, sources.size() - first);
      shade_wave(std::span(sources).subspan(first, count), batch.patch_ring_offset, vertices);
    }
    for (size_t i = 0, next = 0; next < vertices.size(); next += batch.primitives[i++].corners.size()) {
      const std::span corners = std::span(vertices).subspan(next, batch.primitives[i].corners.size());
      drawn.push_back({{corners.begin(), corners.end()}, batch.primitives[i].id});
    }
  }

 private:
  // For whole primitives, in every buffer.
  uint32_t record_room(uint32_t corners) const {
    uint32_t room = UINT32_MAX;
    for (const Capture& capture : info_.captures) {
      const Resource* buffer = launcher_.scene.stream_buffer(capture.buffer);
      if (buffer == nullptr) throw Error("no block stands for transform feedback buffer {}", capture.buffer);
      const uint32_t bytes = buffer->bytes.size() - 4 * stream_offset_dwords;
      room = std::min(room, bytes / capture.stride / corners * corners);
    }
    return room;
  }

  void shade_wave(std::span<const VertexSource* const> sources, uint32_t ring_offset, std::vector<Vertex>& vertices) {
    emulator::Workgroup group(program_, launcher_.memory, 1);
    emulator::Wave& wave = group.waves.front();
    const uint64_t lanes = emulator::low_bits(sources.size());
    const uint32_t recorded = std::min<uint32_t>(sources.size(), room_ - records_);
    launcher_.start(wave, info_, lanes, lanes, [&](Argument argument, unsigned lane) {
      switch (argument.kind) {
        case ArgumentKind::StreamConfig: return recorded << 16;
        case ArgumentKind::StreamIndex: return records_;
        case ArgumentKind::StreamOffset: return stream_offset_dwords;
        case ArgumentKind::PatchRingOffset: return ring_offset;
        default: return (*sources[lane])(argument);
      }
    });
    group.run();
    records_ += recorded;
    if (export_to(wave, isa::export_target::pos0, lanes).lanes != lanes) throw Fault("idle lanes export a position");
    if (!wave.exported_done) throw Fault("the shader ends with no export that says `done`");
    if (launcher_.scene.has_pixels())
      emulator::for_lanes(lanes, [&](unsigned lane) { vertices.push_back(exported_vertex(info_, wave, lane)); });
  }

  Launcher& launcher_;
  const ShaderInfo& info_;
  const emulator::Program program_;
  uint32_t records_ = 0, room_ = 0;
};

void shade_primitives(Launcher& launcher, std::span<const CompiledShader> shaders, const Tessellator& tessellator,
                      std::vector<Primitive>& drawn) {
  std::vector<Batch> batches = {assemble_input(launcher.scene)};
  const bool tessellates = shaders.front().info.stage == Stage::Control;
  if (tessellates) batches = shade_patches(launcher, shaders.front(), batches.front(), tessellator);
  const CompiledShader& last = shaders[tessellates ? 1 : 0];
  if (last.info.stage == Stage::Geometry) return shade_geometry(launcher, last, batches, drawn);
  VertexStage stage(launcher, last);
  for (const Batch& batch : batches) stage.shade(batch, drawn);
}

}  // namespace

const emulator::Export& export_to(const emulator::Wave& wave, unsigned target, uint64_t lanes) {
  const auto found = wave.exports.find(target);
  if (found == wave.exports.end()) throw Fault("nothing was exported to target {}", target);
  if ((lanes & ~found->second.lanes) != 0) throw Fault("the export to target {} leaves out live lanes", target);
  return found->second;
}

Varyings exported_varyings(const ShaderInfo& info, const emulator::Wave& wave, unsigned lane, bool per_primitive) {
  Varyings varyings;
  for (unsigned number = 0; number < info.parameters.size(); ++number) {
    const Parameter& parameter = info.parameters[number];
    if (parameter.per_primitive != per_primitive) continue;
    const emulator::Export& output = export_to(wave, isa::export_target::param0 + number, uint64_t{1} << lane);
    for (unsigned i = 0; i < 4; ++i)
      if (parameter.varyings[i] != no_varying) varyings[parameter.varyings[i]] = output.channels[i][lane];
  }
  return varyings;
}

Vertex exported_vertex(const ShaderInfo& info, const emulator::Wave& wave, unsigned lane) {
  Vertex vertex{.varyings = exported_varyings(info, wave, lane, false)};
  const emulator::Export& position = export_to(wave, isa::export_target::pos0, uint64_t{1} << lane);
  for (unsigned axis = 0; axis < 4; ++axis) vertex.position[axis] = position.channels[axis][lane];
  return vertex;
}

Results draw(Launcher& launcher, std::span<const CompiledShader> shaders, const Tessellator& tessellator) {
  std::vector<Primitive> drawn;
  if (launcher.scene.has(Stage::Mesh))
    shade_meshes(launcher, shaders, drawn);
  else
    shade_primitives(launcher, shaders, tessellator, drawn);
  return launcher.scene.has_pixels() ? rasterise(launcher, shaders.back(), drawn) : Results();
}

}  // namespace fossilstat::builtin::proof
