#include "compiler/builtin/proof/glsl.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::proof {
namespace {

constexpr const char* glsl_extensions[] = {"EXT_buffer_reference2",
                                           "EXT_buffer_reference_uvec2",
                                           "EXT_control_flow_attributes",
                                           "EXT_demote_to_helper_invocation",
                                           "EXT_nonuniform_qualifier",
                                           "EXT_samplerless_texture_functions",
                                           "EXT_scalar_block_layout",
                                           "EXT_shader_atomic_float",
                                           "EXT_shader_atomic_float2",
                                           "EXT_shader_atomic_int64",
                                           "EXT_shader_explicit_arithmetic_types",
                                           "EXT_shader_subgroup_extended_types_float16",
                                           "EXT_shader_subgroup_extended_types_int16",
                                           "EXT_shader_subgroup_extended_types_int64",
                                           "EXT_shader_subgroup_extended_types_int8",
                                           "GOOGLE_include_directive",
                                           "KHR_memory_scope_semantics",
                                           "KHR_shader_subgroup_arithmetic",
                                           "KHR_shader_subgroup_ballot",
                                           "KHR_shader_subgroup_clustered",
                                           "KHR_shader_subgroup_quad",
                                           "KHR_shader_subgroup_shuffle",
                                           "KHR_shader_subgroup_shuffle_relative",
                                           "KHR_shader_subgroup_vote"};

struct StageLanguage {
  std::string_view extension;
  EShLanguage language;
};
constexpr std::array<StageLanguage, all_stages.size()> stage_languages = {{{".vert", EShLangVertex},
                                                                           {".tesc", EShLangTessControl},
                                                                           {".tese", EShLangTessEvaluation},
                                                                           {".geom", EShLangGeometry},
                                                                           {".task", EShLangTask},
                                                                           {".mesh", EShLangMesh},
                                                                           {".frag", EShLangFragment},
                                                                           {".comp", EShLangCompute}}};

// On a processor without AVX-512, lavapipe 22.3 rounds a double's ties towards zero.
constexpr std::string_view round_even_model = R"(
double roundEven(double a) {
  double low = floor(abs(a)), rest = abs(a) - low;
  double size = rest > 0.5 || (rest == 0.5 && floor(low * 0.5) * 2 != low) ? low + 1 : low;
  return a == 0 ? a : a < 0 ? -size : size;
}
)";

class FileIncluder : public glslang::TShader::Includer {
 public:
  IncludeResult* includeLocal(const char* name, const char* includer, size_t) override {
    const Path beside = Path(includer).parent_path() / name,
               path = exists(beside) ? beside : Path(PROOF_SHADERS) / name;
    const std::string& text = texts_.emplace_back(read_file(path));
    return &results_.emplace_back(path.string(), text.data(), text.size(), nullptr);
  }
  void releaseInclude(IncludeResult*) override {}

 private:
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

bool rounds_to_even(const Source& source) { return source.text.find("roundEven") != std::string::npos; }

// Takes the blanks and then `word` off the front of the text, if it is there.
bool take_word(std::string_view& text, std::string_view word) {
  text = trim(text);
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

// Likewise for a pair of brackets, and returns what was between them.
std::optional<std::string_view> take_brackets(std::string_view& text, char open, char close) {
  if (!take_word(text, {&open, 1})) return std::nullopt;
  int depth = 1;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += int(text[at] == open) - int(text[at] == close);
    if (depth == 0) return std::exchange(text, text.substr(at + 1)).substr(0, at);
  }
  return std::nullopt;
}

}  // namespace

Source without_do_loops(Source source) {
  std::string& text = source.text;
  for (size_t at = 0; (at = text.find("do", at)) != std::string::npos; ++at) {
    std::string_view rest = std::string_view(text).substr(at + 2);
    const auto body = take_brackets(rest, '{', '}');
    const auto condition = body && take_word(rest, "while") ? take_brackets(rest, '(', ')') : std::nullopt;
    if (!condition || !take_word(rest, ";")) continue;
    text = fmt::format("{}for (bool goes_on = true; goes_on; goes_on = ({})) {{{}}}{}\n", text.substr(0, at),
                       *condition, *body, rest);
  }
  return source;
}

std::vector<uint32_t> compile_as_compute(Source source) {
  source.stage = Stage::Compute;
  source.text.insert(source.text.find('\n'), "\n#define AS_COMPUTE");
  return compile_glsl(source, true);
}

bool has_model(const Source& source) {
  return source.text.find("MODEL") != std::string::npos || rounds_to_even(source);
}

std::string_view extension_of(Stage stage) { return stage_languages[static_cast<size_t>(stage)].extension; }

Source read_source(const Path& path) {
  for (const Stage stage : all_stages)
    if (path.extension() == extension_of(stage)) return {stage, read_file(path), path.parent_path()};
  throw Error("{}: a shader's name ends in .vert, .tesc, .tese, .geom, .task, .mesh, .frag or .comp", path.string());
}

std::vector<uint32_t> compile_glsl(const Source& source, bool as_model) {
  [[maybe_unused]] static const bool started = glslang::InitializeProcess();
  const EShLanguage language = stage_languages[static_cast<size_t>(source.stage)].language;
  const bool optimises = source.dialect == Dialect::Optimised;

  std::string preamble = fmt::format("#define LANES {}\n{}", source.lanes, as_model ? "#define MODEL\n" : "");
  for (const char* extension : glsl_extensions) preamble += fmt::format("#extension GL_{} : enable\n", extension);
  // With this one, glslang 12 gives transform feedback strides of 0.
  if (source.text.find("spirv_") != std::string::npos) preamble += "#extension GL_EXT_spirv_intrinsics : enable\n";
  if (as_model && rounds_to_even(source)) preamble += round_even_model;
  const std::string name = (source.folder / "shader").string();
  const char *const text = source.text.c_str(), *const name_text = name.c_str();

  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&text, nullptr, &name_text, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  const bool is_new = optimises || source.stage == Stage::Task || source.stage == Stage::Mesh ||
                      source.text.find("GL_EXT_mesh_shader") != std::string::npos;
  shader.setEnvClient(glslang::EShClientVulkan, is_new ? glslang::EShTargetVulkan_1_3 : glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, optimises ? glslang::EShTargetSpv_1_6
                                             : is_new  ? glslang::EShTargetSpv_1_4
                                                       : glslang::EShTargetSpv_1_3);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  FileIncluder includer;
  if (!shader.parse(GetDefaultResources(), 460, false, rules, includer)) throw Error("{}", shader.getInfoLog());
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) throw Error("{}", program.getInfoLog());

  glslang::SpvOptions options;
  options.disableOptimizer = !optimises;
  options.optimizeSize = optimises;
  std::vector<uint32_t> spirv;
  spv::SpvBuildLogger logger;
  glslang::GlslangToSpv(*program.getIntermediate(language), spirv, &logger, &options);
  return spirv;
}

}  // namespace fossilstat::builtin::proof
