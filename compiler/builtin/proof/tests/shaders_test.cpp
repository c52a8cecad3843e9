#include "compiler/builtin/proof/tests/agreement.h"

namespace fossilstat::builtin::proof {
namespace {

Scene written_scene(const Path& name, Dialect dialect = Dialect::Plain) {
  std::vector<Source> sources = pipeline_of(name);
  for (Source& source : sources) source.dialect = dialect;
  Scene scene = make_scene(sources);
  scene.tolerance = 256;
  return scene;
}

class WrittenShader : public testing::TestWithParam<Path> {};

TEST_P(WrittenShader, Agrees) { EXPECT_TRUE(agrees(written_scene(GetParam()))); }

INSTANTIATE_TEST_SUITE_P(, WrittenShader, testing::ValuesIn(pipelines_in(shader_folder())), name_of_file);

class Sample : public testing::TestWithParam<Path> {};

// Random transforms would put a sample's triangles anywhere, so its position is recorded and replaced.
Source with_known_triangles(Source vertex) {
  vertex.text.insert(vertex.text.find('\n'), "\n#define main sample_main");
  vertex.text += "#undef main\n" + read_file(shader_folder() / "triangles.glsl") + R"(
layout(set = 7, binding = 0) buffer Recorded { vec4 recorded_positions[512]; };
void main() {
  sample_main();
  recorded_positions[gl_InstanceIndex * 64 + gl_VertexIndex] = gl_Position;
  gl_Position = corner_position();
})";
  return vertex;
}

// A stage that makes primitives would put any number of them anywhere, so their positions are only recorded.
Scene recorded_scene(std::vector<Source> sources) {
  if (sources.back().stage == Stage::Fragment) sources.pop_back();
  std::string& text = sources.back().text;
  text.insert(text.find('\n'), R"(
layout(set = 7, binding = 0) buffer Stream { vec4 recorded_positions[200]; };
layout(xfb_buffer = 0, xfb_stride = 16) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };)");
  Scene scene = make_scene(sources, Numbers::Tame);
  scene.corners = scene.has(Stage::Control) ? 4 : text.find("(points) in") != std::string::npos ? 1 : 3;
  scene.vertices = 12;
  scene.instances = 1;
  scene.tolerance = 8192;
  return scene;
}

TEST_P(Sample, Agrees) {
  std::vector<Source> sources = pipeline_of(GetParam());
  if (sources.size() > 1 && sources[1].stage != Stage::Fragment) {
    EXPECT_TRUE(agrees(recorded_scene(sources)));
    return;
  }
  if (sources.front().stage == Stage::Vertex) sources.front() = with_known_triangles(sources.front());
  // Plain derivatives may be coarse or fine.
  std::string& text = sources.back().text;
  text.insert(text.find('\n'), "\n#define dFdx dFdxFine\n#define dFdy dFdyFine\n#define fwidth fwidthFine");
  Scene scene = make_scene(sources, Numbers::Tame);
  scene.tolerance = 8192;
  EXPECT_TRUE(agrees(scene));
}

INSTANTIATE_TEST_SUITE_P(, Sample, testing::ValuesIn(pipelines_in(source_folder() / "samples")), name_of_file);

// Each of the five has a shader of its name.
class Optimisation : public testing::TestWithParam<const char*> {};

TEST_P(Optimisation, ChangesItsShaderAndNotTheResults) {
  std::string file = GetParam() + std::string(".comp");
  std::ranges::replace(file, '-', '_');
  Trial trial(lavapipe(), written_scene(file, Dialect::Optimised));
  for (const uint32_t lanes : {32, 64}) {
    const auto on = compile_scene(trial.scene(), in_waves_of(lanes));
    const auto off = compile_scene(trial.scene(), in_waves_of(lanes, without({GetParam()})));
    EXPECT_EQ(on[0].stats.subgroup_size, lanes);
    EXPECT_FALSE(on[0].code == off[0].code) << lanes;
    EXPECT_EQ(trial.check(on), "") << lanes;
    EXPECT_EQ(trial.check(off), "") << lanes;
  }
}

INSTANTIATE_TEST_SUITE_P(, Optimisation, testing::ValuesIn(five_optimisations));

TEST(MoveVaryings, IsRightWithoutPacking) {
  Trial trial(lavapipe(), written_scene("moved_varyings.frag"));
  const auto moved = compile_scene(trial.scene(), without({"link-varyings"}));
  EXPECT_FALSE(moved[1].code == compile_scene(trial.scene(), without({"link-varyings", "move-varyings"}))[1].code);
  EXPECT_EQ(trial.check(moved), "");
}

TEST(Wave32, HasItsOwnBallotsAndMasks) {
  for (const char* name : {"subgroup_votes.comp", "uniform_reductions.comp"}) {
    std::vector<Source> sources = pipeline_of(name);
    sources[0].lanes = 32;
    EXPECT_TRUE(agrees(make_scene(sources))) << name;
  }
}

TEST(Scene, NeedsAWholePipeline) {
  const auto alone = [] { make_scene(std::array{read_source(shader_folder() / "discards.frag")}); };
  EXPECT_CONTAINS(error_of(alone), "a .vert and then a .frag");
}

TEST(Binding, FollowsTheLayoutAndTheSpecialization) {
  Scene scene = written_scene("descriptor_kinds.comp");
  const std::map<std::string, VkDescriptorType> types = {{"Inline", VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK},
                                                         {"Small", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
                                                         {"Near", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC},
                                                         {"Far", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}};
  for (Resource& resource : scene.resources) resource.binding.type = types.at(resource.name);
  scene.specializations = {{0, 9}, {4, emulator::float_bits(2.5)}, {5, 1}};
  EXPECT_TRUE(agrees(scene));
}

TEST(VertexInput, FollowsRatesAndDivisors) {
  Scene scene = written_scene("vertex_ids.vert");
  scene.instances = 5;
  for (uint32_t i = 1; i < 4; ++i) {
    VertexAttribute& attribute = scene.attributes[i];
    attribute = {attribute.location, i, attribute.format, 4 * i, true, std::array{0U, 1U, 3U, 0U}[i]};
  }
  fill_vertex_buffers(scene);
  EXPECT_TRUE(agrees(scene));
}

// The formats that lavapipe has for that use, eight at a time.
std::vector<std::vector<TexelFormat>> formats_with(VkFormatFeatureFlags VkFormatProperties::*tiling,
                                                   VkFormatFeatureFlags feature) {
  std::vector<std::vector<TexelFormat>> groups;
  for (const TexelFormat& format : texel_formats()) {
    if ((lavapipe().properties_of(format.name).*tiling & feature) == 0) continue;
    // Lavapipe writes a signed alpha of two bits with the wrong sign.
    if (feature == VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT && format.layout.bits[3] == 2 &&
        format.layout.numeric == isa::Numeric::Snorm)
      continue;
    if (groups.empty() || groups.back().size() == 8) groups.emplace_back();
    groups.back().push_back(format);
  }
  EXPECT_GT(groups.size(), 4);
  return groups;
}

const char* vector_of(const TexelFormat& format) {
  return format.layout.numeric == isa::Numeric::Uint ? "uvec4" : format.is_integer() ? "ivec4" : "vec4";
}

TEST(VertexInput, ReadsEveryFormat) {
  for (const auto& formats : formats_with(&VkFormatProperties::bufferFeatures, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)) {
    std::string inputs, members, copies;
    for (size_t i = 0; i < formats.size(); ++i) {
      const std::string member = fmt::format("format_{}", static_cast<int>(formats[i].name));
      inputs += fmt::format("layout(location = {0}) in {1} in{0};\n", i, vector_of(formats[i]));
      members += fmt::format("{} {}[64];", vector_of(formats[i]), member);
      copies += fmt::format("{}[gl_VertexIndex] = in{};", member, i);
    }
    Scene scene = make_scene(
        std::array{Source{Stage::Vertex, fmt::format("#version 460\n{}layout(binding = 0) buffer Read {{ {} }};\n"
                                                     "void main() {{ {} gl_Position = vec4(0); }}",
                                                     inputs, members, copies)}});
    scene.tolerance = 1;
    scene.instances = 1;
    for (size_t i = 0; i < formats.size(); ++i) {
      scene.attributes[i].format = formats[i].name;
      scene.attributes[i].offset = 16 * i;
    }
    fill_vertex_buffers(scene);
    EXPECT_TRUE(agrees(scene));
  }
}

TEST(ColourOutput, WritesEveryFormat) {
  for (const auto& formats :
       formats_with(&VkFormatProperties::optimalTilingFeatures, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)) {
    std::string outputs, copies;
    for (size_t i = 0; i < formats.size(); ++i) {
      // Integers stay in range, for Vulkan does not say what becomes of others.
      const auto [red, green, blue, alpha] = formats[i].layout.bits;
      const std::string integers = fmt::format("{}(words * 0x9e3779b9u) >> (32 - ivec4({}, {}, {}, {}) & 31)",
                                               vector_of(formats[i]), red, green, blue, alpha);
      outputs += fmt::format("layout(location = {0}) out {1} out{0};\n", i, vector_of(formats[i]));
      copies += fmt::format("out{} = {};", i, formats[i].is_integer() ? integers : "vec4(words % 97) / 37 - 1.2");
    }
    const Source fragment{Stage::Fragment,
                          fmt::format("#version 460\n{}void main() {{ uvec4 words = uint(gl_FragCoord.x) * "
                                      "uvec4(3, 5, 7, 11) + uint(gl_FragCoord.y) * 61; {} }}",
                                      outputs, copies)};
    Scene scene = make_scene(std::array{read_source(shader_folder() / "triangles.vert"), fragment});
    scene.tolerance = 8;
    for (size_t i = 0; i < formats.size(); ++i) scene.attachments[i] = {formats[i].name, uint8_t(i == 5 ? 0b1001 : 15)};
    EXPECT_TRUE(agrees(scene)) << "from VkFormat " << formats.front().name;
  }
}

}  // namespace
}  // namespace fossilstat::builtin::proof
