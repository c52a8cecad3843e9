#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fossilstat {

enum class GlLanguage : uint8_t { Glsl, GlslEs, ArbAssembly };
enum class GlStage : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };

struct GlShader {
  GlStage stage = GlStage::Vertex;
  std::string source;

  bool operator==(const GlShader&) const = default;
};

// Shaders that OpenGL links together, or ARB programs that it loads one by one. A stage may have several shaders.
struct GlProgram {
  GlLanguage language = GlLanguage::Glsl;
  // The least that it needs, in hundredths: 330 for 3.3. Zero for any.
  uint32_t language_version = 0;
  uint32_t api_version = 0;  // of OpenGL ES for GLSL ES, and else of OpenGL
  std::vector<std::string> extensions;
  std::vector<GlShader> shaders;

  bool operator==(const GlProgram&) const = default;
};

std::string_view name_of(GlStage stage);        // "tessellation control"
std::string_view name_of(GlLanguage language);  // "GLSL ES"

// 330 for a text that starts with "3.3" or "3.30", and 0 for one that starts with no version.
uint32_t leading_gl_version(std::string_view text);
std::string gl_version_text(uint32_t version);  // "3.30"

}  // namespace fossilstat
