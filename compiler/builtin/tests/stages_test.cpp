#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <spirv/unified1/spirv.hpp>

#include "compiler/builtin/proof/glsl.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/error.h"
#include "core/tests/support.h"

// Tessellation, geometry, task and mesh shaders. What their code computes is for the proof to check.
namespace fossilstat::builtin::tests {
namespace {

class Stages : public testing::Test {
 protected:
  Stages() { program.stages.clear(); }

  void add(Stage stage, const std::string& text) {
    const std::string mesh =
        stage == Stage::Task || stage == Stage::Mesh ? "#extension GL_EXT_mesh_shader : require\n" : "";
    program.stages.push_back({stage, modules.emplace_back(glsl(stage, "#version 460\n" + mesh + text))});
  }
  void add_vertex() {
    add(Stage::Vertex, R"(layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;
      layout(location = 0) out vec4 first; layout(location = 1) out vec4 second; layout(location = 2) out float fixed_one;
      void main() { first = a; second = b; fixed_one = 1; })");
  }
  void add_tessellation(const std::string& read) {
    add(Stage::Control, R"(layout(vertices = 3) out; layout(location = 0) in vec4 first[];
      layout(location = 1) in vec4 second[]; layout(location = 2) in float fixed_one[];
      layout(location = 0) out vec4 used[]; layout(location = 1) out vec4 unused[];
      void main() { used[gl_InvocationID] = )" +
                            read + R"(; unused[gl_InvocationID] = second[1];
        if (gl_InvocationID == 0) gl_TessLevelOuter[0] = fixed_one[2]; })");
    add(Stage::Evaluation,
        "layout(triangles) in; layout(location = 0) in vec4 used[]; void main() { gl_Position = used[1]; }");
  }
  void add_geometry(const std::string& modes, const std::string& body) {
    add(Stage::Geometry, modes + "layout(binding = 0) uniform Count { int count; }; void main() {" + body + "}");
  }

  std::vector<CompiledShader> compile() const {
    return compile_program(program, {.validate = true, .keep_assembly = true});
  }
  std::string refusal() const {
    return error_of([&] { compile(); });
  }

  std::deque<Spirv> modules;
  ProgramInput program = any_pipeline(Stage::Vertex, {});
};

uint64_t statistic_called(const CompiledShader& shader, std::string_view name) {
  return std::get<uint64_t>(std::ranges::find(shader.stats.statistics, name, &Statistic::name)->value);
}

TEST_F(Stages, AreNamedAsRadvNamesThem) {
  add_vertex();
  add_tessellation("first[0]");
  EXPECT_EQ(compile().at(1).stats.executable, "tessellation evaluation");
  add_geometry("layout(triangles) in; layout(points, max_vertices = 1) out;", "EmitVertex();");
  const std::vector<CompiledShader> shaders = compile();
  ASSERT_EQ(shaders.size(), 2);
  EXPECT_EQ(shaders[0].stats.executable, "vertex + tessellation control");
  EXPECT_EQ(shaders[1].stats.executable, "tessellation evaluation + geometry");
}

TEST_F(Stages, OnlyWhatTheLastStageReadsIsFetchedAndStored) {
  add_vertex();
  add_tessellation("first[2 - gl_InvocationID]");
  const CompiledShader hull = compile().front();
  EXPECT_EQ(occurrences(hull.stats.assembly(), "tbuffer_load"), 1);
  EXPECT_EQ(occurrences(hull.stats.assembly(), "buffer_store"), 2);  // the vector and the levels
  EXPECT_EQ(hull.info.shared_bytes, hull.info.group_limits.vertices * 20);
  EXPECT_EQ(occurrences(hull.stats.assembly(), "s_barrier"), 1);
}

TEST_F(Stages, AControlPointsOwnVertexStaysInRegistersIfThePatchKeepsItsSize) {
  add_vertex();
  add_tessellation("first[gl_InvocationID]");
  EXPECT_EQ(statistic_called(compile().front(), "LDS size"), 0);
  for (const uint32_t given : {0, 4}) {
    program.patch_vertices = given;
    const CompiledShader hull = compile().front();
    EXPECT_GT(statistic_called(hull, "LDS size"), 0);
    EXPECT_EQ(hull.info.arguments.find({ArgumentKind::PatchVertices}).has_value(), given == 0);
  }
}

TEST_F(Stages, SystemValuesAreWhereTheHardwarePutsThem) {
  add(Stage::Vertex, "void main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, 0, 1); }");
  add_geometry("layout(triangles_adjacency, invocations = 2) in; layout(points, max_vertices = 1) out;",
               "gl_Position = gl_in[count].gl_Position + gl_PrimitiveIDIn * gl_InvocationID; EmitVertex();");
  const ArgumentLayout layout = compile().front().info.arguments;
  using enum ArgumentKind;
  const std::pair<Argument, int> places[] = {{{GroupInfo}, 2},     {{WaveInfo}, 3},         {{ScratchOffset}, 5},
                                             {{DescriptorSet}, 8}, {{InputVertices, 0}, 0}, {{InputVertices, 1}, 1},
                                             {{PrimitiveId}, 2},   {{GeometryInstance}, 3}, {{InputVertices, 2}, 4},
                                             {{VertexId}, 5},      {{InstanceId}, 8}};
  for (const auto& [argument, reg] : places) EXPECT_EQ(layout.find(argument), reg) << name_of(argument.kind);
}

TEST_F(Stages, LdsLimitsTheWaves) {
  add_geometry(
      "layout(points) in; layout(line_strip, max_vertices = 64) out; layout(location = 0) out vec4 many[3];",
      "for (int i = 0; i < count; ++i) { gl_Position = many[0] = many[1] = many[2] = vec4(i); EmitVertex(); }");
  const CompiledShader shader = compile().front();
  EXPECT_GE(shader.info.shared_bytes, shader.info.group_limits.primitives * 64 * 17 * 4);
  EXPECT_LE(statistic_called(shader, "VGPRs"), 32);
  EXPECT_LT(statistic_called(shader, "Subgroups per SIMD"), 32);
}

TEST_F(Stages, EachViewIsALayer) {
  program.multiview = true;
  add_geometry("layout(points) in; layout(points, max_vertices = 1) out;", "EmitVertex();");
  CompiledShader shader = compile().front();
  EXPECT_TRUE(shader.info.arguments.find({ArgumentKind::ViewIndex}));
  EXPECT_CONTAINS(shader.stats.assembly(), "exp pos1 off, off, v");
  program.stages.clear();
  add(Stage::Mesh,
      "layout(points, max_vertices = 1, max_primitives = 1) out; void main() { SetMeshOutputsEXT(1, 1); }");
  shader = compile().front();
  EXPECT_TRUE(shader.info.arguments.find({ArgumentKind::ViewIndex}));
  EXPECT_LACKS(shader.stats.assembly(), "exp pos1");
}

TEST_F(Stages, InstancesThatDoNotFitTogetherAreSplit) {
  add_vertex();
  const auto add_large = [&] {
    add_geometry("layout(triangles, invocations = 9) in; layout(points, max_vertices = 32) out;",
                 "for (int i = 0; i < count; ++i) EmitVertex();");
  };
  add_large();
  EXPECT_TRUE(compile().front().info.group_limits.splits_instances);
  program.stages.pop_back();
  add_tessellation("first[0]");
  add_large();
  EXPECT_CONTAINS(refusal(), "do not fit in one workgroup");
}

TEST_F(Stages, MustBeInAnOrderThatAPipelineHas) {
  add_vertex();
  add(Stage::Evaluation, "layout(quads) in; void main() {}");
  EXPECT_EQ(refusal(), "a tessellation evaluation stage cannot follow a vertex stage");
}

// Sets the value of an execution mode, or with no value turns it into one that means nothing.
void change_mode(Spirv& spirv, uint32_t mode, std::optional<uint32_t> value) {
  for (size_t at = 5; at < spirv.size(); at += spirv[at] >> 16) {
    if ((spirv[at] & 0xffff) != spv::OpExecutionMode || spirv[at + 2] != mode) continue;
    spirv[at + (value ? 3 : 2)] = value.value_or(spv::ExecutionModeEarlyFragmentTests);
  }
}

TEST_F(Stages, ModesThatAreMissingOrTooLargeAreNamed) {
  const auto refusal_with = [&](uint32_t mode, std::optional<uint32_t> value, size_t stage) {
    const Spirv sound = modules[stage];
    change_mode(modules[stage], mode, value);
    std::string reason = refusal();
    std::ranges::copy(sound, modules[stage].begin());
    return reason;
  };
  add_vertex();
  add_tessellation("first[0]");
  add_geometry("layout(triangles) in; layout(points, max_vertices = 1) out;", "EmitVertex();");
  EXPECT_EQ(refusal_with(spv::ExecutionModeOutputVertices, 33, 1), "more than 32 vertices in a patch");
  EXPECT_CONTAINS(refusal_with(spv::ExecutionModeOutputVertices, 0, 1), "says how many vertices a patch has");
  EXPECT_CONTAINS(refusal_with(spv::ExecutionModeTriangles, {}, 2), "says what to divide a patch into");
  EXPECT_CONTAINS(refusal_with(spv::ExecutionModeTriangles, {}, 3), "does not say what it takes");
  EXPECT_CONTAINS(refusal_with(spv::ExecutionModeOutputPoints, {}, 3), "what kind of primitive it gives");
  EXPECT_EQ(refusal_with(spv::ExecutionModeOutputVertices, 257, 3), "more than 256 output vertices");
  EXPECT_EQ(refusal_with(spv::ExecutionModeInvocations, 33, 3), "more than 32 geometry invocations");
  EXPECT_EQ(refusal_with(spv::ExecutionModeOutputVertices, 0, 3), "no error");

  program.stages.clear();
  add(Stage::Mesh, "layout(points, max_vertices = 1, max_primitives = 1) out; void main() {}");
  EXPECT_EQ(refusal_with(spv::ExecutionModeOutputPrimitivesEXT, 257, 4), "more than 256 output primitives");
  EXPECT_EQ(refusal_with(spv::ExecutionModeLocalSize, 257, 4), "a workgroup of more than 256 invocations");
}

TEST_F(Stages, MemoryHasLimits) {
  add(Stage::Task, "taskPayloadSharedEXT uint words[4097]; void main() { words[0] = 1; EmitMeshTasksEXT(1, 1, 1); }");
  EXPECT_EQ(refusal(), "more than 16384 bytes of task payload");
  program.stages.clear();
  add(Stage::Mesh,
      "layout(points, max_vertices = 1, max_primitives = 1) out; shared uint words[8193]; void main() { words[0] = 1; "
      "}");
  EXPECT_EQ(refusal(), "a mesh shader that needs more than 32768 bytes of LDS");
}

// What the front end lets through, the other passes must be able to compile.
TEST_F(Stages, ChangedWordsAreRefusedOrCompile) {
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (const std::string name : {"patches", "strips", "streams", "meshlets", "wide_mesh"}) {
    modules.clear();
    program.stages.clear();
    for (const Stage stage : all_stages) {
      const Path path =
          source_folder() / "compiler/builtin/proof/shaders" / (name + std::string(proof::extension_of(stage)));
      if (exists(path)) program.stages.push_back({stage, modules.emplace_back(compile_glsl(proof::read_source(path)))});
    }
    for (int trial = 0; trial < 40; ++trial) {
      Spirv& spirv = modules[random() % modules.size()];
      uint32_t& word = spirv[random() % spirv.size()];
      const uint32_t sound = word;
      word = trial % 2 == 0 ? spirv[random() % spirv.size()] : word + random() % 9 - 4;
      size_t passes_run = 0;
      try {
        compile_program(program, {.validate = true, .on_time = [&](auto, auto) { ++passes_run; }});
        ++accepted;
      } catch (const Unsupported&) {
        passes_run = 0;
      } catch (const CompileError& error) {
        EXPECT_LT(passes_run, modules.size()) << name << ", trial " << trial << ": " << error.what();
      }
      word = sound;
    }
  }
  EXPECT_GT(accepted, 20);
}

}  // namespace
}  // namespace fossilstat::builtin::tests
