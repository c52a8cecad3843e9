#include "compiler/builtin/proof/scene.h"

#include <algorithm>
#include <cmath>

#include "compiler/builtin/proof/declarations.h"
#include "compiler/builtin/proof/dice.h"
#include "compiler/rdna/emulator/transfer.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::proof {
namespace {

using emulator::write_number;

// Harsh floats are finite, and their products neither overflow nor become denormal, even in 16 bits.
double random_real(Dice& dice, Numbers numbers) {
  const double fraction = (dice.bits() >> 11) * 0x1p-53;
  if (numbers == Numbers::Tame) return 0.05 + 0.9 * fraction;
  constexpr double edges[] = {0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 64};
  const double magnitude = dice.chance(30) ? dice.pick(edges) : std::ldexp(1 + fraction, int(dice.below(11)) - 5);
  return dice.chance(50) ? -magnitude : magnitude;
}

void fill_fields(Resource& resource, Dice& dice, Numbers numbers) {
  const bool holds_counts = numbers == Numbers::Tame && !resource.writable;
  for (const Field& field : resource.fields) {
    uint64_t bits = holds_counts ? 5 + dice.below(8) : dice.integer(8 * field.bytes);
    if (field.kind == Field::Real) {
      const double real = random_real(dice, numbers);
      bits = field.bytes == 2   ? emulator::half_bits(real)
             : field.bytes == 4 ? emulator::float_bits(real)
                                : std::bit_cast<uint64_t>(real);
    }
    write_number(std::span(resource.bytes).subspan(field.offset, field.bytes), bits);
  }
}

// Any bits will do, except in a float.
void fill_texel(const TexelFormat& format, std::span<uint8_t> bytes, Dice& dice) {
  for (uint8_t& byte : bytes.first(format.bytes())) byte = dice.bits();
  if (format.layout.numeric != isa::Numeric::Float) return;
  emulator::Texel texel;
  for (uint32_t& channel : texel) channel = emulator::float_bits(random_real(dice, Numbers::Tame));
  format.write(texel, bytes);
}

void fill(Resource& resource, Dice& dice, Numbers numbers) {
  fill_fields(resource, dice, numbers);
  for (size_t at = 0; resource.has_texels() && at < resource.bytes.size(); at += resource.format.bytes())
    fill_texel(resource.format, std::span(resource.bytes).subspan(at), dice);
}

uint32_t setting(std::span<const Source> sources, std::string_view name, uint32_t usual) {
  const std::string start = fmt::format("#define SCENE_{} ", name);
  for (const Source& source : sources) {
    const size_t at = source.text.find(start);
    if (at == std::string::npos) continue;
    const std::string_view rest = std::string_view(source.text).substr(at + start.size());
    const std::optional<uint32_t> number = parse_number<uint32_t>(rest.substr(0, rest.find_first_of(" \r\n")));
    if (!number) throw Error("SCENE_{} must be a number", name);
    return *number;
  }
  return usual;
}

void shape_draw(Scene& scene, std::span<const Source> sources) {
  scene.corners = setting(sources, "CORNERS", 3);
  scene.vertices = setting(sources, "VERTICES", scene.has_pixels() ? 6 : 48);
  scene.instances = setting(sources, "INSTANCES", scene.has_pixels() ? 1 : 2);
  scene.provokes_with_last = setting(sources, "PROVOKES_WITH_LAST", 0) != 0;
  if (scene.corners == 0 || scene.corners > max_patch_vertices) throw Error("SCENE_CORNERS must be from 1 to 32");
  // Room for shaders/places.glsl.
  if (scene.has(Stage::Control) || scene.has(Stage::Geometry) || scene.has(Stage::Mesh)) {
    scene.width = 64;
    scene.height = 32;
  }
}

void check_whole_pipeline(std::span<const Source> sources) {
  std::string stages;
  for (const Source& source : sources) stages += extension_of(source.stage);
  if (stages == ".comp") return;
  if (stages.ends_with(".frag")) stages.resize(stages.size() - 5);
  for (const char* known : {".vert", ".vert.geom", ".vert.tesc.tese", ".vert.tesc.tese.geom", ".mesh", ".task.mesh"})
    if (stages == known) return;
  throw Error(
      "a pipeline is a .comp, or its stages in order, such as a .vert and then a .frag; shaders/triangles.vert suits "
      "most");
}

}  // namespace

bool Scene::has(Stage stage) const { return std::ranges::count(shaders, stage, &Shader::stage) != 0; }

const Resource* Scene::stream_buffer(uint32_t number) const {
  const auto found =
      std::ranges::find(resources, number == 0 ? "Stream" : fmt::format("Stream{}", number), &Resource::name);
  return found == resources.end() ? nullptr : &*found;
}

Bytes Resource::relocated(uint64_t heap) const {
  Bytes result = bytes;
  for (const Field& field : fields)
    if (field.kind == Field::Address) write_number(std::span(result).subspan(field.offset, 8), heap);
  return result;
}

std::vector<Resource> Scene::targets() const {
  std::vector<Resource> all;
  const auto add = [&](const std::string& name, VkFormat format) {
    Resource& target =
        all.emplace_back(Resource{.name = name, .writable = true, .image = {.width = width, .height = height}});
    if (format != VK_FORMAT_UNDEFINED) target.format = texel_format(format);
    target.bytes.resize(size_t{width} * height * target.format.bytes());
  };
  for (const ColourAttachment& attachment : attachments) add(fmt::format("colour {}", all.size()), attachment.format);
  if (has_pixels()) add("depth", VK_FORMAT_D32_SFLOAT);
  return all;
}

void fill_vertex_buffers(Scene& scene, uint64_t seed) {
  Dice dice(seed);
  std::vector<VertexBuffer>& buffers = scene.vertex_buffers = {};
  for (const VertexAttribute& attribute : scene.attributes) {
    if (buffers.size() <= attribute.binding) buffers.resize(attribute.binding + 1);
    uint32_t& stride = buffers[attribute.binding].stride;
    stride = std::max(stride, (attribute.offset + texel_format(attribute.format).bytes() + 3) / 4 * 4);
  }
  for (const VertexAttribute& attribute : scene.attributes) {
    auto& [stride, bytes] = buffers[attribute.binding];
    bytes.resize(size_t{stride} * (first_vertex + scene.vertices));
    for (size_t at = attribute.offset; at < bytes.size(); at += stride)
      fill_texel(texel_format(attribute.format), std::span(bytes).subspan(at), dice);
  }
}

Scene make_scene(std::span<const Source> sources, Numbers numbers, uint64_t seed) {
  check_whole_pipeline(sources);
  Scene scene;
  for (const Source& source : sources) {
    Shader& shader = scene.shaders.emplace_back(Shader{source.stage, compile_glsl(source)});
    shader.model = has_model(source) ? compile_glsl(source, true) : shader.spirv;
    if (source.text.find("LANES") != std::string::npos) scene.wave_size = source.lanes;
    scene.is_robust |= source.text.find("robustBufferAccess2") != std::string::npos;
    // The optimiser drops names.
    Source plain = source;
    plain.dialect = Dialect::Plain;
    const std::array<uint32_t, 3> grid = scene.workgroups;
    declare({source.stage, source.dialect == Dialect::Plain ? shader.spirv : compile_glsl(plain)}, scene);
    if (scene.shaders.size() > 1) scene.workgroups = grid;
  }
  std::ranges::sort(scene.resources, {},
                    [](const Resource& r) { return std::tuple(r.set, r.binding.binding, r.element); });
  Dice dice(seed);
  for (Resource& resource : scene.resources) fill(resource, dice, numbers);
  fill(scene.push_constants, dice, numbers);
  if (scene.is_compute()) return scene;
  if (scene.has(Stage::Mesh)) scene.compute_model = compile_as_compute(sources.front());
  shape_draw(scene, sources);
  fill_vertex_buffers(scene, seed);
  return scene;
}

}  // namespace fossilstat::builtin::proof
