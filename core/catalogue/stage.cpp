#include "core/catalogue/stage.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "core/catalogue/cells.h"
#include "core/text.h"

namespace fossilstat {
namespace {

struct StageSpelling {
  std::string_view words;
  std::string_view stage;
};

// Applied in order, so a phrase comes before the words in it.
constexpr auto stage_spellings = std::to_array<StageSpelling>({
    {"mesa", ""},
    {"shader", ""},
    {"shaders", ""},
    {"tessellation control", "tcs"},
    {"tessellation evaluation", "tes"},
    {"tess ctrl", "tcs"},
    {"tess eval", "tes"},
    {"vertex", "vs"},
    {"vert", "vs"},
    {"bvert", "binning vs"},
    {"geometry", "gs"},
    {"geom", "gs"},
    {"fragment", "fs"},
    {"frag", "fs"},
    {"ps", "fs"},
    {"compute", "cs"},
    {"ray generation", "raygen"},
});

// By a word of the canonical name. Panfrost's position shader is the part of a vertex shader that is always there, and
// RADV may inline any-hit shaders into the traversal, which it calls intersection.
constexpr auto api_stages = std::to_array<StageSpelling>({
    {"vs", "vs"},
    {"position", "vs"},
    {"tcs", "tcs"},
    {"tes", "tes"},
    {"gs", "gs"},
    {"fs", "fs"},
    {"cs", "cs"},
    {"cl", "cs"},
    {"kernel", "cs"},
    {"task", "task"},
    {"mesh", "mesh"},
    {"raygen", "raygen"},
    {"any", "any_hit"},
    {"intersection", "any_hit"},
    {"intersection", "intersection"},
    {"closest", "closest_hit"},
    {"miss", "miss"},
    {"callable", "callable"},
});

constexpr auto optional_executables =
    std::to_array<std::string_view>({"binning", "bin", "coord", "copy", "varying", "blend", "prolog", "epilog"});

bool is_width(std::string_view word) { return word.starts_with("simd") || word == "vec4"; }

// "simd16", "simd2x8" or "vec4", which runs two vertices of four channels.
unsigned lanes_in(std::string_view width) {
  if (width == "vec4") return 8;
  unsigned lanes = 1;
  for (const std::string_view factor : split(width.substr(4), 'x')) lanes *= parse_number<unsigned>(factor).value_or(0);
  return lanes;
}

}  // namespace

std::string canonical_stage(std::string_view executable) {
  std::string text = " ";
  for (const unsigned char letter : to_lower(with_plain_spaces(executable)) + ' ') {
    if (letter >= 0x80 || std::isalnum(letter) != 0) {
      text += static_cast<char>(letter);
    } else if (text.back() != ' ') {
      text += ' ';
    }
  }
  for (const StageSpelling& spelling : stage_spellings) {
    const std::string phrase = " " + std::string(spelling.words) + " ";
    const std::string replacement = spelling.stage.empty() ? " " : " " + std::string(spelling.stage) + " ";
    for (size_t at = 0; (at = text.find(phrase, at)) != std::string::npos;)
      text.replace(at, phrase.size(), replacement);
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(trim(text), ' ')) words.emplace_back(word);
  std::ranges::stable_partition(words, [](const std::string& word) { return !is_width(word); });
  return trim(text).empty() ? "shader" : join(words, "_");
}

bool stage_matches(std::string_view wanted, std::string_view stage) {
  const std::string canonical = canonical_stage(wanted);
  return stage == canonical || (stage.starts_with(canonical + "_") && is_width(stage.substr(canonical.size() + 1)));
}

StageParts parts_of_stage(std::string_view stage) {
  StageParts parts;
  std::vector<std::string> words;
  for (const std::string_view word : split(stage, '_')) {
    if (std::ranges::count(optional_executables, word) > 0) return {};
    if (is_width(word)) {
      parts.width = lanes_in(word);
      continue;
    }
    words.emplace_back(word);
    for (const StageSpelling& known : api_stages) {
      if (known.words == word) parts.stages.emplace_back(known.stage);
    }
  }
  parts.is_known = !parts.stages.empty();
  if (!parts.is_known) parts.stages = {join(words, "_")};
  return parts;
}

}  // namespace fossilstat
