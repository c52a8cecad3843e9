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

bool is_width(std::string_view word) { return word.starts_with("simd") || word == "vec4"; }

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

}  // namespace fossilstat
