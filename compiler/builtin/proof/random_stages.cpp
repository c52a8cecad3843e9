// The text of each stage is in shaders/random/, and follows macros that are chosen here.
#include "compiler/builtin/proof/random_stages.h"

#include <fmt/core.h>

#include <algorithm>

namespace fossilstat::builtin::proof {
namespace {

class SettingMaker {
 public:
  SettingMaker(Stage stage, Dice& dice) : stage_(stage), dice_(dice) {}

  StageSetting run() {
    setting_.end = "traces[id] = trace;";
    switch (stage_) {
      case Stage::Vertex: vertex(); break;
      case Stage::Control: control(); break;
      case Stage::Evaluation: evaluation(); break;
      case Stage::Geometry: geometry(); break;
      case Stage::Task: task(); break;
      case Stage::Mesh: mesh(); break;
      case Stage::Fragment: fragment(); break;
      case Stage::Compute: workgroup(); break;
    }
    setting_.declarations.insert(0, macros_);
    if (stage_ == Stage::Mesh) macros_ += "#extension GL_EXT_mesh_shader : require\n";
    for (const auto& [stage, file] : neighbours_) {
      const std::string text =
          fmt::format("#version 460\n{}\n{}#include \"random/{}.glsl\"\n", neighbour_mark, macros_, file);
      setting_.neighbours.push_back({stage, text});
    }
    return std::move(setting_);
  }

 private:
  template <class Value>
  Value define(std::string_view name, Value value) {
    macros_ += fmt::format("#define {} {}  // keep\n", name, value);
    return value;
  }
  template <class Value>
  Value define_one(std::string_view name, std::initializer_list<Value> choices) {
    return define(name, choices.begin()[dice_.below(choices.size())]);
  }
  void include(std::string_view file) {
    setting_.declarations += fmt::format("#include \"random/{}.glsl\"  // keep\n", file);
  }
  void add_leaves(std::initializer_list<const char*> texts, ValueType type = uint_type) {
    for (const char* text : texts) setting_.leaves.push_back({text, type});
  }
  void draw(unsigned primitives, unsigned corners) {
    define("SCENE_CORNERS", corners);
    define("SCENE_VERTICES", primitives * corners);
    define("SCENE_INSTANCES", 1);
  }

  // Returns how many corners the primitives have.
  unsigned tessellate(unsigned points) {
    define("POINTS", points);
    const unsigned domain = dice_.below(3);
    const bool point_mode = dice_.chance(25);
    const char* const spacing = dice_.pick(std::array{"equal", "fractional_even", "fractional_odd"});
    const char* const order = dice_.chance(50) ? "cw" : "ccw";
    define("TESSELLATION", fmt::format("{}, {}_spacing, {}{}", std::array{"isolines", "triangles", "quads"}[domain],
                                       spacing, order, point_mode ? ", point_mode" : ""));
    return point_mode ? 1 : domain == 0 ? 2 : 3;
  }

  void take_primitives(unsigned corners) {
    constexpr std::array names = {"", "points", "lines", "triangles", "lines_adjacency", "", "triangles_adjacency"};
    define("INPUT_PRIMITIVE", names[corners]);
  }

  unsigned any_patch_size() { return dice_.pick(std::array{1U, 2U, 3U, 3U, 4U, 4U, 5U, 7U, 16U, 25U, 32U}); }

  // Alone, or as the first half of a hull or an NGG shader.
  void vertex() {
    add_leaves({"fetched.y"});
    setting_.start = "gl_Position = vec4(0);";
    setting_.end = "pass_on(trace); traces[id] = trace;";
    include("vertex");
    const unsigned form = dice_.below(3);
    const unsigned corners = form == 0 ? 3 : form == 1 ? any_patch_size() : dice_.pick(std::array{1U, 2U, 3U, 4U, 6U});
    draw(96 / corners, corners);
    if (form == 1) {
      tessellate(dice_.chance(50) ? corners : any_patch_size());
      define("HIGHEST_LEVEL", 1);
      neighbours_ = {{Stage::Control, "fixed_control"}, {Stage::Evaluation, "fixed_evaluation"}};
    } else if (form == 2) {
      take_primitives(corners);
      neighbours_ = {{Stage::Geometry, "fixed_geometry"}};
    }
  }

  void control() {
    const unsigned corners = any_patch_size(), points = dice_.chance(45) ? corners : any_patch_size();
    draw(std::min(40U, (dice_.chance(50) ? 256 : 100) / std::max(corners, points)), corners);
    tessellate(points);
    define("HIGHEST_LEVEL", 2);
    include("control");
    add_leaves({"taken[gl_InvocationID % SCENE_CORNERS].word", "taken[$u % uint(gl_PatchVerticesIn)].list[$u & 3u]",
                "taken[0].list[2]"});
    if (corners >= points) add_leaves({"taken[gl_InvocationID].word", "taken[gl_InvocationID].list[1]"});
    setting_.start = "fill_outputs();";
    setting_.end = "set_levels(trace); sent[gl_InvocationID].word = traces[id] = trace;";
    define("LEVELS_FROM", dice_.below(3));
    setting_.actions = {"sent[gl_InvocationID].list[$u & 3u] = $u;", "sent[gl_InvocationID].list[1] = $u;",
                        "trace += sent[gl_InvocationID].list[$u & 3u];", "sent[gl_InvocationID].word ^= $u;"};
    setting_.cooperation = {"{ uint x = $u, y = $u; barrier(); trace += sent[x % POINTS].list[y & 3u]; barrier(); }",
                            "{ uint x = $u; barrier(); trace += sent[x % POINTS].word; barrier(); }",
                            "{ uint x = $u; barrier(); if (gl_InvocationID == POINTS - 1) patch_list[x & 3u] = trace; "
                            "barrier(); trace += patch_list[x >> 2 & 3u]; }"};
    neighbours_ = {{Stage::Vertex, "fixed_vertex"}, {Stage::Evaluation, "fixed_evaluation"}};
  }

  void evaluation() {
    const unsigned corners = any_patch_size();
    draw(2 + dice_.below(6), corners);
    const unsigned made = tessellate(dice_.chance(50) ? corners : any_patch_size());
    define("HIGHEST_LEVEL", 4);
    include("evaluation");
    add_leaves({"sent[0].word", "sent[$u % uint(gl_PatchVerticesIn)].list[$u & 3u]", "sent[POINTS - 1].list[3]",
                "patch_list[$u & 3u]", "patch_list[1]", "uint(gl_TessLevelOuter[$u & 1u])",
                "floatBitsToUint(gl_TessCoord.z)"});
    setting_.end = "pass_on(trace);";
    neighbours_ = {{Stage::Vertex, "fixed_vertex"}, {Stage::Control, "fixed_control"}};
    if (define("HAS_GEOMETRY", dice_.below(2)) == 0) return;
    take_primitives(made);
    neighbours_.emplace_back(Stage::Geometry, "fixed_geometry");
  }

  void geometry() {
    const unsigned corners = dice_.pick(std::array{1U, 2U, 3U, 4U, 6U}),
                   instances = define_one("INSTANCES", {1U, 1U, 2U, 5U, 32U});
    draw(std::max((dice_.chance(30) ? 96 : 24) / instances, 1U), corners);
    take_primitives(corners);
    const unsigned made = define_one("OUTPUT_CORNERS", {1U, 2U, 3U, 3U});
    define("OUTPUT_PRIMITIVE", std::array{"points", "line_strip", "triangle_strip"}[made - 1]);
    define_one("MOST_VERTICES", {3U, 4U, 7U, 8U, 16U});
    // Only points can go to several streams.
    const bool records = define("RECORDS", dice_.below(2)) != 0, has_streams = records && made == 1;
    define("SCENE_PROVOKES_WITH_LAST", records ? 0 : dice_.below(2));
    include("geometry");
    add_leaves({"taken[0].word", "taken[$u % SCENE_CORNERS].list[$u & 3u]", "taken[SCENE_CORNERS - 1].list[1]"});
    setting_.end = "emit(trace); traces[id] = trace;";
    setting_.actions = {"emit($u);", "emit($u);", "emit(trace); emit($u); emit(id);", "end_strip();"};
    if (has_streams) setting_.actions.emplace_back("emit_aside($u);");
    neighbours_ = {{Stage::Vertex, "fixed_vertex"}, {Stage::Fragment, "fixed_colour"}};
  }

  void workgroup() {
    constexpr std::pair<unsigned, unsigned> sizes[] = {{64, 1}, {64, 1}, {128, 1}, {8, 8}, {40, 1}, {96, 1}, {32, 1}};
    const auto [width, height] = dice_.pick(sizes);
    define("WIDTH", width);
    define("HEIGHT", height);
    include("workgroup");
    setting_.leaves.push_back({"gl_WorkGroupID.x", uint_type, Spread::Uniform});
    setting_.cooperation = {"exchanged[local] = $u; barrier(); trace += exchanged[$u % (WIDTH * HEIGHT)]; barrier();"};
  }

  void task() {
    workgroup();
    include("task");
    setting_.start = "payload.words[local] = id;";
    setting_.end = "launch(trace);";
    setting_.may_end_early = false;
    setting_.actions = {"payload.words[local] += $u;", "trace ^= payload.words[local];"};
    setting_.cooperation.emplace_back(
        "{ uint x = $u; barrier(); trace += payload.words[x % (WIDTH * HEIGHT)]; barrier(); }");
    neighbours_ = {{Stage::Mesh, "fixed_mesh"}};
  }

  void mesh() {
    workgroup();
    define_one("OUTPUT_CORNERS", {1U, 2U, 3U, 3U});
    define_one("MOST_VERTICES", {16U, 32U, 64U, 80U, 144U});
    define("IS_OWN", dice_.below(2));
    define("COUNT_VARIES", dice_.below(2));
    include("mesh");
    setting_.start = "begin_mesh();";
    setting_.end = "put_vertices(trace); traces[id] = trace;";
    setting_.may_end_early = false;
    setting_.actions = {"put_primitives($u);", "put_vertices($u);"};
    neighbours_ = {{Stage::Fragment, "fixed_witness"}};
  }

  void fragment() {
    setting_.declarations =
        "layout(location = 0) in vec2 slope;\nlayout(location = 1) flat in uint flat_word;\n"
        "layout(location = 0) out uint colour;\n#define id (uint(gl_FragCoord.x) + 16u * uint(gl_FragCoord.y))";
    add_leaves({"flat_word"});
    add_leaves({"snap(float, slope.x)", "snap(float, slope.y)"}, float_type);
    setting_.start = "colour = 0u;";
    setting_.end = "colour = trace;";
    setting_.cooperation = {"trace += uint(int(dFdxFine($f) * 4.0));", "trace ^= uint(int(dFdyFine($f) * 4.0));",
                            "trace += uint(int(fwidthFine($f) * 4.0));",
                            "trace += texture(picture, vec2($f * 0.25 + 0.01, 0.3)).z;"};
    neighbours_ = {{Stage::Vertex, "fixed_triangles"}};
  }

  const Stage stage_;
  Dice& dice_;
  StageSetting setting_;
  std::string macros_;
  std::vector<std::pair<Stage, std::string_view>> neighbours_;
};

}  // namespace

StageSetting random_setting(Stage stage, Dice& dice) { return SettingMaker(stage, dice).run(); }

}  // namespace fossilstat::builtin::proof
