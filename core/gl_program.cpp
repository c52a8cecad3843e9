#include "core/gl_program.h"

#include <fmt/core.h>

#include <array>

namespace fossilstat {

std::string_view name_of(GlStage stage) {
  constexpr std::array<std::string_view, 6> names = {
      "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"};
  return names[static_cast<size_t>(stage)];
}

std::string_view name_of(GlLanguage language) {
  constexpr std::array<std::string_view, 3> names = {"GLSL", "GLSL ES", "ARB assembly"};
  return names[static_cast<size_t>(language)];
}

uint32_t leading_gl_version(std::string_view text) {
  const auto is_digit = [&](size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  if (!is_digit(0) || !is_digit(2) || text[1] != '.') return 0;
  return (text[0] - '0') * 100 + (text[2] - '0') * 10 + (is_digit(3) ? text[3] - '0' : 0);
}

std::string gl_version_text(uint32_t version) { return fmt::format("{}.{:02}", version / 100, version % 100); }

}  // namespace fossilstat
