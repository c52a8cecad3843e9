#pragma once

#include "compiler/builtin/proof/launch.h"

// The fixed-function hardware between a draw's stages.
namespace fossilstat::builtin::proof {

// A vertex that is still to be shaded, as the VGPRs that its lane is given.
using VertexSource = std::function<uint32_t(Argument argument)>;

struct InputPrimitive {
  std::vector<VertexSource> corners;
  uint32_t id = 0;
};

// Primitives that may share a wave: all of a draw's, or those of one hull workgroup's patches.
struct Batch {
  std::vector<InputPrimitive> primitives;
  uint32_t patch_ring_offset = 0;
};

// What a lane finds in a VGPR that the hardware has nothing for.
inline constexpr uint32_t leftover_dword = 0x7bad5eed;

using Varyings = std::map<uint8_t, emulator::Value>;

struct Vertex {
  std::array<emulator::Value, 4> position;
  Varyings varyings;
};

struct Primitive {
  std::vector<Vertex> corners;
  uint32_t id = 0;
  Varyings varyings;
};

// draw.cpp. They throw Fault if the lanes did not export that.
const emulator::Export& export_to(const emulator::Wave& wave, unsigned target, uint64_t lanes);
Varyings exported_varyings(const ShaderInfo& info, const emulator::Wave& wave, unsigned lane, bool per_primitive);
Vertex exported_vertex(const ShaderInfo& info, const emulator::Wave& wave, unsigned lane);

// groups.cpp
std::vector<Batch> shade_patches(Launcher& launcher, const CompiledShader& hull, const Batch& patches,
                                 const Tessellator& tessellator);
void shade_geometry(Launcher& launcher, const CompiledShader& shader, std::span<const Batch> batches,
                    std::vector<Primitive>& drawn);
// `shaders` begin with the task shader, if there is one.
void shade_meshes(Launcher& launcher, std::span<const CompiledShader> shaders, std::vector<Primitive>& drawn);

// rasteriser.cpp. Returns the targets.
Results rasterise(Launcher& launcher, const CompiledShader& fragment, std::span<const Primitive> primitives);

}  // namespace fossilstat::builtin::proof
