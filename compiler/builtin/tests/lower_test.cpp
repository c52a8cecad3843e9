// The choices that lowering makes. That the results are right is for the comparisons with lavapipe.
#include <gtest/gtest.h>

#include <spirv/unified1/spirv.hpp>

#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::tests {
namespace {

const std::string version = "#version 450\n";

CompiledShader compiled_kernel(const std::string& body) {
  return compiled(Stage::Compute, glsl(Stage::Compute, kernel_model(body)));
}

TEST(Locals, LiveWhereTheirUseAllows) {
  const auto filled = [](int length) {
    return compiled_kernel("uint a[" + std::to_string(length) + "]; a[x] = i; a[i] = x; y = a[words[99]];").info;
  };
  EXPECT_EQ(filled(64).scratch_bytes, 0);
  EXPECT_EQ(filled(65).scratch_bytes, 260);

  const ShaderInfo table = compiled_kernel("const uint a[] = {1, 2, 3, 4, 0x105}; y = a[x] + a[i];").info;
  EXPECT_EQ(table.constant_data, (std::vector<uint8_t>{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0, 5, 1, 0, 0}));
  EXPECT_TRUE(compiled_kernel("const uint a[] = {1, 2, 3, 4}; y = a[x];").info.constant_data.empty());
  EXPECT_TRUE(compiled_kernel("uint a[] = {1, 2, 3, 4, 5}; if (i > 3) a[0] = 9; y = a[x];").info.constant_data.empty());
  EXPECT_EQ(
      compiled_kernel("uint a[100]; for (int k = 0; k < 3; ++k) a[k] = x >> k; y = a[1] + a[2];").info.scratch_bytes,
      0);
}

TEST(SharedMemory, OnlyVariablesInReachedCodeTakeRoom) {
  const Spirv spirv = glsl(Stage::Compute, version + R"(
    layout(constant_id = 0) const bool wants_more = false;
    shared uint always[10], more[100], never[20000];
    void main() { always[gl_WorkGroupID.x] = 1; if (wants_more) more[always[1]] = 2; })");
  ProgramInput program = any_pipeline(Stage::Compute, spirv);
  EXPECT_EQ(compile_program(program)[0].info.shared_bytes, 40);
  program.stages[0].specializations = {{0, 1}};
  EXPECT_EQ(compile_program(program)[0].info.shared_bytes, 448);
}

TEST(Waiting, ALoopThatPollsMemoryStaysAndReadsItEachTime) {
  const auto loop_of = [](const std::string& body) {
    const Spirv spirv = glsl(Stage::Compute, version + R"(
      layout(binding = 0) buffer Block { uint plain; coherent uint flag; };
      shared uint ready;
      spirv_decorate(21) shared uint watched;  // Volatile
      #define poll(word) atomicLoad(word, gl_ScopeWorkgroup, 0, 0)
      void main() { )" + body + " memoryBarrier(); }");
    const std::string text = ir_after(any_pipeline(Stage::Compute, spirv), "sink");
    return text.substr(std::min(text.find("loop"), text.size()));
  };
  EXPECT_CONTAINS(loop_of("while (flag == 0);"), "load_buffer");
  EXPECT_CONTAINS(loop_of("while (poll(plain) == 0);"), "load_buffer");
  EXPECT_CONTAINS(loop_of("uint seen = poll(ready); while (seen == 0) seen = poll(ready);"), "load_shared");
  EXPECT_CONTAINS(loop_of("watched = 0; while (watched == 0);"), "load_shared");
  EXPECT_EQ(loop_of("while (plain == 0);"), "");
}

TEST(Aliasing, AWriteIsSeenThroughEveryAliasedDeclaration) {
  const auto loads = [](const std::string& qualifier, const std::string& write) {
    const Spirv spirv = glsl(Stage::Compute, version + "#define QUALIFIER " + qualifier + R"(
      layout(binding = 0) QUALIFIER readonly buffer Source { uint source; };
      layout(binding = 1) QUALIFIER buffer Target { uint target; };
      layout(binding = 2) QUALIFIER buffer Other { uint other; };
      layout(binding = 3, r32ui) QUALIFIER uniform uimage2D picture;
      layout(local_size_x = 128) in;  // One wave would keep it in a register, which nothing reads.
      shared uint kept;
      #define texel imageLoad(picture, ivec2(0)).x
      void main() { kept = )" + write + "; }");
    const std::string text = ir_after(any_pipeline(Stage::Compute, spirv), "sink");
    return occurrences(text, "load_buffer") + occurrences(text, "image_load");
  };
  for (const std::string write : {"source; target = 1; kept += source", "texel; target = 1; kept += texel",
                                  "other; imageAtomicAdd(picture, ivec2(0), 1); kept += other",
                                  "other; imageStore(picture, ivec2(0), uvec4(1)); kept += other"}) {
    EXPECT_EQ(loads("spirv_decorate(20)", write), 2) << write;
    EXPECT_EQ(loads("", write), 1) << write;
  }
}

class Varyings : public testing::Test {
 protected:
  Varyings() { program.stages.push_back({Stage::Fragment, fragment}); }

  const Spirv vertex = glsl(Stage::Vertex, version + R"(
    layout(location = 0) in vec4 a;
    layout(location = 1) in vec4 only_for_unused;
    layout(location = 0) out vec4 unused;
    layout(location = 1) out vec3 partly_constant;
    layout(location = 2) out vec2 repeated;
    layout(location = 5) out int whole;
    void main() {
      unused = only_for_unused; partly_constant = vec3(a.x, 2, a.y); repeated = a.yz; whole = gl_VertexIndex;
      gl_Position = a; gl_PointSize = 3;
    })");
  const Spirv fragment = glsl(Stage::Fragment, version + R"(
    layout(location = 0) in vec4 unused;
    layout(location = 1) in vec3 partly_constant;
    layout(location = 2) in vec2 repeated;
    layout(location = 5) flat in int whole;
    layout(location = 0) out vec4 colour;
    layout(location = 7) out vec4 unattached;
    void main() { colour = vec4(partly_constant * whole, repeated.x / repeated.y); unattached = unused; })");
  ProgramInput program = any_pipeline(Stage::Vertex, vertex);
};

TEST_F(Varyings, LinkedStagesShareOnlyWhatMustTravel) {
  const std::vector<CompiledShader> shaders =
      compile_program(program, {.disabled_passes = {"move-varyings"}, .validate = true});
  for (const CompiledShader& shader : shaders) {
    ASSERT_EQ(shader.info.parameters.size(), 2);
    EXPECT_EQ(shader.info.parameters[0].varyings, (std::array<uint8_t, 4>{4, 6, 9, no_varying}));
    EXPECT_EQ(shader.info.parameters[1].varyings[0], 20);
    EXPECT_TRUE(shader.info.parameters[1].flat);
  }
  EXPECT_EQ(shaders[0].info.input_count, 1);
}

TEST_F(Varyings, UnlinkedStagesKeepWholeLocations) {
  const std::vector<CompiledShader> disabled =
      compile_program(program, {.disabled_passes = {"move-varyings", "link-varyings"}});
  EXPECT_EQ(disabled[0].info.output_count, 4);
  EXPECT_EQ(disabled[1].info.input_count, 3);
  program.link_stages = false;
  EXPECT_EQ(compile_program(program)[0].code, disabled[0].code);
}

TEST_F(Varyings, NoneIsExportedWithoutAReader) {
  program.stages.pop_back();
  program.feeds_no_fragment_stage = true;
  EXPECT_EQ(occurrences(ir_after(program, "interface"), "export"), 2);
  program.may_draw_points = false;
  EXPECT_EQ(occurrences(ir_after(program, "interface"), "export"), 1);
  program.multiview = true;
  EXPECT_CONTAINS(ir_after(program, "interface"), "view_index");
}

TEST(Colours, FollowTheAttachment) {
  const Spirv spirv =
      glsl(Stage::Fragment, version + "layout(location = 0) out vec4 c; void main() { c = gl_FragCoord; }");
  const std::pair<ColourAttachment, ColourExport> cases[] = {
      {{VK_FORMAT_UNDEFINED}, ColourExport::None},
      {{VK_FORMAT_R8G8B8A8_UNORM, 0}, ColourExport::None},
      {{VK_FORMAT_B8G8R8A8_SRGB}, ColourExport::Float16},
      {{VK_FORMAT_R5G6B5_UNORM_PACK16}, ColourExport::Float16},
      {{VK_FORMAT_R16G16_SNORM}, ColourExport::Snorm16},
      {{VK_FORMAT_R16G16_UNORM, 0xf, true}, ColourExport::Rgba32},
      {{VK_FORMAT_A2B10G10R10_UINT_PACK32}, ColourExport::Uint16},
      {{VK_FORMAT_R32_SFLOAT}, ColourExport::R32},
      {{VK_FORMAT_R32_SFLOAT, 0xf, true}, ColourExport::Rgba32},
      {{VK_FORMAT_R32G32B32A32_SFLOAT, 3}, ColourExport::Rg32},
  };
  for (const auto& [attachment, form] : cases) {
    ProgramInput program = any_pipeline(Stage::Fragment, spirv);
    program.colour_attachments = std::vector{attachment};
    EXPECT_EQ(compile_program(program)[0].info.colour_exports[0], form) << attachment.format;
  }
}

TEST(Descriptors, OnlyADivergentMarkedIndexNeedsALoop) {
  const auto lowered = [](const std::string& index) {
    const Spirv spirv = glsl(Stage::Fragment, version + R"(
      layout(binding = 0) uniform sampler2D maps[8];
      layout(push_constant) uniform Push { int same; };
      layout(location = 0) flat in int own;
      layout(location = 0) out vec4 c;
      void main() { c = texture(maps[)" + index + "], gl_FragCoord.xy); }");
    const std::string text = ir_after(any_pipeline(Stage::Fragment, spirv), "descriptors");
    return std::pair(occurrences(text, "endloop"), occurrences(text, "read_first"));
  };
  using Counts = std::pair<size_t, size_t>;
  EXPECT_EQ(lowered("nonuniformEXT(own)"), Counts(1, 1));
  EXPECT_EQ(lowered("own"), Counts(0, 1));
  EXPECT_EQ(lowered("nonuniformEXT(same)"), Counts(0, 0));
}

TEST(PushConstants, FillTheUserSgprsAndNoMore) {
  const Spirv spirv = glsl(Stage::Compute, version + R"(
    layout(push_constant) uniform Push { uint given[32]; };
    layout(binding = 0) buffer Block { uint kept[32]; };
    void main() { kept = given; })");
  const ArgumentLayout arguments = compiled(Stage::Compute, spirv).info.arguments;
  EXPECT_EQ(arguments.find({ArgumentKind::InlinePushConstant, 11}), 15);
  EXPECT_FALSE(arguments.find({ArgumentKind::InlinePushConstant, 12}));
  EXPECT_LACKS(ir_after(any_pipeline(Stage::Compute, spirv), "sink", {"push-constants"}), "inline_push_constant");
}

TEST(ReadOnly, LoadsAreScalarOnlyWhereNothingWrites) {
  const auto is_scalar = [](const std::string& qualifier, const std::string& more) {
    const Spirv spirv =
        glsl(Stage::Fragment, version + "layout(binding = 0) " + qualifier + R"( buffer Block { vec4 a, b; };
      layout(location = 0) out vec4 c; void main() { c = a; )" +
                                  more + "}");
    return occurrences(compiled(Stage::Fragment, spirv).stats.assembly(), "s_buffer_load") == 1;
  };
  EXPECT_TRUE(is_scalar("", ""));
  EXPECT_FALSE(is_scalar("", "b.x = 1;"));
  EXPECT_FALSE(is_scalar("volatile", ""));
}

TEST(TransformFeedback, StoresEachCapturedOutputAtItsOffset) {
  Spirv spirv = glsl(Stage::Vertex, version + R"(
    layout(location = 0) in vec4 a;
    layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out vec2 captured;
    layout(location = 1) out vec2 passed_over;
    layout(xfb_buffer = 2) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; float gl_PointSize; };
    void main() { captured = a.xy; passed_over = a.zw; gl_Position = a; })");
  // Linked as a library, glslang writes every XfbStride as 0.
  for (size_t at = 5; at < spirv.size(); at += spirv[at] >> spv::WordCountShift) {
    if ((spirv[at] & spv::OpCodeMask) == spv::OpDecorate && spirv[at + 2] == spv::DecorationXfbStride)
      spirv[at + 3] = 64;
  }
  const CompiledShader shader = compiled(Stage::Vertex, spirv);
  EXPECT_EQ(occurrences(shader.stats.assembly(), "buffer_store"), 2);
  EXPECT_CONTAINS(shader.stats.assembly(), "buffer_store_dwordx2");
  EXPECT_CONTAINS(shader.stats.assembly(), "offen offset:8");
  EXPECT_TRUE(shader.info.arguments.find({ArgumentKind::StreamOffset, 1}));
  EXPECT_TRUE(shader.info.arguments.find({ArgumentKind::StreamOffset, 2}));
  EXPECT_FALSE(shader.info.arguments.find({ArgumentKind::StreamOffset, 0}));
}

}  // namespace
}  // namespace fossilstat::builtin::tests
