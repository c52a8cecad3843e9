#include "db/shader_test/text.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr size_t longest_quote = 60;

struct StageSection {
  std::string_view heading;
  GlStage stage;
  std::string_view arb_extension;  // empty for GLSL
};

constexpr auto stage_sections = std::to_array<StageSection>({
    {"[vertex shader]", GlStage::Vertex},
    {"[tessellation control shader]", GlStage::TessControl},
    {"[tessellation evaluation shader]", GlStage::TessEvaluation},
    {"[geometry shader]", GlStage::Geometry},
    {"[fragment shader]", GlStage::Fragment},
    {"[compute shader]", GlStage::Compute},
    {"[vertex program]", GlStage::Vertex, "GL_ARB_vertex_program"},
    {"[fragment program]", GlStage::Fragment, "GL_ARB_fragment_program"},
});

const StageSection* stage_section(std::string_view heading) {
  const auto* found = std::ranges::find(stage_sections, heading, &StageSection::heading);
  return found == stage_sections.end() ? nullptr : found;
}

// Each line ends in LF, the last one too. CRs before an LF are part of that line end, and any other CR is one.
std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size() + 1);
  for (size_t at = 0; (at = text.find('\r')) != nowhere;) {
    const size_t end = std::min(text.find_first_not_of('\r', at), text.size());
    plain.append(text.substr(0, at));
    text.remove_prefix(end);
    if (!text.starts_with('\n')) plain.append(end - at, '\n');
  }
  plain.append(text);
  if (!plain.ends_with('\n')) plain += '\n';
  return plain;
}

struct Section {
  std::string heading;  // in lower case
  std::string_view as_written;
  std::string_view body;
};

// As in `run`, a bracket at the start of a line starts a section. Two start an attribute, such as [[unroll]].
std::optional<std::string> heading_in(std::string_view line) {
  if (line.starts_with("[[") || !trim(line).starts_with('[')) return std::nullopt;
  std::string heading = to_lower(trim(line));
  const bool is_known = heading == "[require]" || heading == "[test]" || stage_section(heading) != nullptr;
  return is_known || line.starts_with('[') ? std::optional(std::move(heading)) : std::nullopt;
}

class ShaderTestParser {
 public:
  explicit ShaderTestParser(std::string_view text) : text_(text) {}

  GlProgram parse() {
    const std::vector<Section> all = sections();
    const auto require = std::ranges::find(all, "[require]", &Section::heading);
    const auto test = std::ranges::find(require, all.end(), "[test]", &Section::heading);
    const size_t end = test == all.end() ? text_.size() : test->as_written.data() - text_.data();
    if (const size_t zero = text_.find('\0'); zero < end)
      fail(text_.substr(zero), "a zero byte, so this is no text file");
    for (const Section& early : std::span(all.begin(), require)) {
      if (stage_section(early.heading) != nullptr)
        fail(early.as_written, fmt::format("there is no [require] section before {}", early.heading));
    }
    if (require == all.end()) fail(text_, "there is no [require] section");
    for (const std::string_view line : split(require->body, '\n')) read_requirement(trim(line));
    for (const Section& section : std::span(require + 1, test)) read_shader(section, *require);
    if (program_.shaders.empty()) fail(require->as_written, "no shader follows [require]");
    // Mesa's captures and piglit's tests may state both APIs.
    program_.api_version = program_.language == GlLanguage::GlslEs ? es_version_ : desktop_version_;
    return std::move(program_);
  }

 private:
  [[noreturn]] void fail(std::string_view place, const std::string& cause) const {
    throw Damaged("line {}: {}", std::count(text_.data(), place.data(), '\n') + 1, cause);
  }

  // Most lines have no bracket, and a repeated run spends much of its time here.
  std::vector<Section> sections() const {
    std::vector<Section> found;
    for (size_t at = 0; (at = text_.find('[', at)) != nowhere;) {
      const size_t begin = text_.rfind('\n', at) + 1;
      at = text_.find('\n', at) + 1;
      const std::string_view line = text_.substr(begin, at - 1 - begin);
      std::optional<std::string> heading = heading_in(line);
      if (!heading) continue;
      if (!found.empty()) found.back().body.remove_suffix(text_.size() - begin);
      found.push_back({std::move(*heading), trim(line), text_.substr(at)});
    }
    return found;
  }

  // Other lines, such as SSO ENABLED and BindAttribLoc, have no effect in `run` either.
  void read_requirement(std::string_view line) {
    if (line.starts_with("GL_")) return require_extension(trim(line.substr(0, line.find('#'))));
    const size_t sign = line.find(">=");
    std::string subject = to_lower(line.substr(0, sign));
    std::erase_if(subject, [](char letter) { return letter == ' ' || letter == '\t'; });
    if (sign == nowhere || !subject.starts_with("gl")) return;
    const uint32_t version = leading_gl_version(trim(line.substr(sign + 2)));
    if (version == 0) fail(line, fmt::format("'{}' has no version such as 1.30", line.substr(0, longest_quote)));
    if (subject == "glsl" || subject == "glsles") {
      if (program_.language_version != 0) fail(line, "a second GLSL version");
      program_.language = subject == "glsl" ? GlLanguage::Glsl : GlLanguage::GlslEs;
      program_.language_version = version;
    } else {
      (subject == "gles" ? es_version_ : desktop_version_) = version;
    }
  }

  void require_extension(std::string_view name) {
    if (program_.extensions.size() == most_extensions) fail(name, "too many extensions are required");
    if (std::ranges::count(program_.extensions, name) == 0) program_.extensions.emplace_back(name);
  }

  void read_shader(const Section& section, const Section& require) {
    const StageSection* known = stage_section(section.heading);
    if (section.heading == require.heading) fail(section.as_written, "a second [require] section");
    if (known == nullptr)
      fail(section.as_written, fmt::format("unknown section {}", section.as_written.substr(0, longest_quote)));
    if (trim(section.body).empty()) fail(section.as_written, fmt::format("{} is empty", section.heading));
    const bool is_arb = !known->arb_extension.empty();
    if (!program_.shaders.empty() && is_arb != (program_.language == GlLanguage::ArbAssembly))
      fail(section.as_written, "GLSL shaders and ARB programs cannot share a file");
    std::string_view source = section.body;
    if (is_arb) {
      program_.language = GlLanguage::ArbAssembly;
      program_.language_version = 0;
      // `run` tells the language by the first extension.
      std::erase(program_.extensions, known->arb_extension);
      program_.extensions.emplace(program_.extensions.begin(), known->arb_extension);
      // Nothing may precede "!!ARB".
      source.remove_prefix(source.find_first_not_of(" \t\n"));
      if (source.starts_with('[')) fail(source, "an ARB program must begin with !!ARB");
    } else if (program_.language_version == 0) {
      fail(require.as_written, "[require] has no line such as 'GLSL >= 1.30' or 'GLSL ES >= 3.00'");
    }
    source = source.substr(0, source.find('\n', source.find_last_not_of(" \t\n")) + 1);
    program_.shaders.push_back({known->stage, std::string(source)});
  }

  static constexpr size_t most_extensions = 1000;

  std::string_view text_;
  GlProgram program_;
  uint32_t desktop_version_ = 0;
  uint32_t es_version_ = 0;
};

}  // namespace

GlProgram parse_shader_test(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw Damaged("line 1: the file is encoded as UTF-16; save it as UTF-8");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return ShaderTestParser(with_plain_line_ends(text)).parse();
}

std::string format_shader_test(const GlProgram& program) {
  const bool is_arb = program.language == GlLanguage::ArbAssembly;
  const bool is_es = program.language == GlLanguage::GlslEs;
  std::string api = gl_version_text(program.api_version);
  if (api.ends_with('0')) api.pop_back();
  std::string text = "[require]\n";
  // `run` takes only "GL >= x.y" before the language.
  if (program.api_version != 0 && !is_es) text += fmt::format("GL >= {}\n", api);
  if (!is_arb) text += fmt::format("{} >= {}\n", name_of(program.language), gl_version_text(program.language_version));
  if (program.api_version != 0 && is_es) text += fmt::format("GL ES >= {}\n", api);
  for (const std::string& extension : program.extensions) text += extension + '\n';
  for (const GlShader& shader : program.shaders)
    text.append(fmt::format("\n[{} {}]\n", name_of(shader.stage), is_arb ? "program" : "shader")).append(shader.source);
  return text;
}

}  // namespace fossilstat
