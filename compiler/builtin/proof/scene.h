#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/proof/formats.h"
#include "compiler/builtin/proof/glsl.h"
#include "compiler/rdna/emulator/image.h"

// One dispatch or draw, with all the memory it touches: what lavapipe and the emulator both run.
namespace fossilstat::builtin::proof {

using Bytes = std::vector<uint8_t>;

// A number in a buffer. Every Address points at the start of the storage buffer whose block is called Heap.
struct Field {
  enum Kind : uint8_t { Integer, Real, Address };
  Kind kind = Integer;
  uint8_t bytes = 4;
  uint16_t member = 0;  // of the block
  uint32_t offset = 0;
};

struct Resource {
  std::string name;
  uint32_t set = 0;
  DescriptorBinding binding;
  uint32_t element = 0;
  bool writable = false;
  Bytes bytes;

  std::vector<Field> fields;  // of a buffer
  std::vector<std::string> members;

  TexelFormat format;  // of an image or a texel buffer
  emulator::ImageDescriptor image;
  emulator::SamplerDescriptor sampler;

  bool is_null() const { return name.starts_with("null"); }  // its descriptor is, in the emulator
  bool has_texels() const { return format.name != VK_FORMAT_UNDEFINED; }
  bool is_texel_buffer() const {
    return binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           binding.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
  }
  bool has_sampler() const { return binding.type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER; }
  // The bytes, with `heap` in each Address.
  Bytes relocated(uint64_t heap) const;
};

struct Shader {
  Stage stage = Stage::Compute;
  std::vector<uint32_t> spirv;
  std::vector<uint32_t> model;  // what lavapipe runs: the same, unless has_model()
};

struct VertexBuffer {
  uint32_t stride = 0;
  Bytes bytes;
};

// A draw's primitives must lie within the target and between the depth planes. No edge may cross a pixel's centre, a
// line must run along a row of centres, and a point must be on one: then no rasteriser has a choice. With no fragment
// stage the vertices are only shaded.
inline constexpr uint32_t first_vertex = 6, first_instance = 3;
// Transform feedback goes to the storage buffers whose blocks are called Stream and Stream1 to Stream3, from this far
// in.
inline constexpr uint32_t stream_offset_dwords = 4;

class Launcher;

struct Scene {
  std::vector<Shader> shaders;          // in the order of the pipeline
  std::vector<uint32_t> compute_model;  // of a task or a mesh shader that comes first: see compile_as_compute()
  std::vector<Specialization> specializations;
  uint32_t wave_size = 0;           // that the results depend on; 0 if they are the same in either
  std::vector<Resource> resources;  // in order of set, binding and element
  Resource push_constants;
  bool is_robust = false;  // a shader names robustBufferAccess2

  // With `fill_heaps`, the embedded compiler finds the resources through heaps. Lavapipe has sets all the same.
  std::vector<HeapMapping> mappings;
  std::function<void(Launcher&)> fill_heaps;

  std::array<uint32_t, 3> workgroups = {1, 1, 1};
  uint32_t vertices = 0, instances = 0;
  uint32_t corners = 3;  // of each primitive or patch in the list that is drawn
  bool provokes_with_last = false;
  uint32_t width = 16, height = 8;  // of the targets
  std::vector<VertexAttribute> attributes;
  std::vector<VertexBuffer> vertex_buffers;
  std::vector<ColourAttachment> attachments;

  // How far a float may be from lavapipe's, in units of its type's epsilon at the larger of its size and 1.
  double tolerance = 0;

  bool is_compute() const { return shaders.front().stage == Stage::Compute; }
  bool has_pixels() const { return shaders.back().stage == Stage::Fragment; }
  bool has(Stage stage) const;
  const Resource* stream_buffer(uint32_t number) const;  // or null
  // The colour attachments, then depth. All start as zero.
  std::vector<Resource> targets() const;
};

// What each of a scene's resources and then each of its targets holds afterwards.
using Results = std::vector<Bytes>;

// Harsh numbers crowd the edges of their types. Tame ones suit shaders that expect colours, counts and transforms.
enum class Numbers : uint8_t { Harsh, Tame };

// Gives the shaders every resource that they declare, filled from the seed. An array with no size has 1,024 elements.
// A shader can shape the draw, with a line such as `#define SCENE_CORNERS 4`: see scene.cpp.
Scene make_scene(std::span<const Source> sources, Numbers numbers = Numbers::Harsh, uint64_t seed = 1);

// Fills a vertex buffer for each binding that scene.attributes name.
void fill_vertex_buffers(Scene& scene, uint64_t seed = 1);

double real_value(uint64_t bits, unsigned bytes);

// The first number that differs in each member of a block or channel of an image, or nothing.
std::string differences(const Scene& scene, const Results& expected, const Results& actual);

}  // namespace fossilstat::builtin::proof
