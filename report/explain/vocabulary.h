#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/run_table.h"
#include "core/text.h"

namespace fossilstat::explaining {

// A word that listings are counted by.
struct Term {
  enum class Kind : uint8_t {
    Work,      // a mnemonic
    Filler,    // the mnemonic of a wait, a nop or a copy, which any change of code disturbs
    Modifier,  // such as "clamp", "(sy)", or the suffix of an encoding
  };

  Kind kind = Kind::Work;
  uint32_t operation = 0;  // shared by spellings that registers and constants choose between: v_fma_f32, v_fmac_f32
  uint32_t family = 0;     // shared by all widths, conditions and units: v_cmp_lt_f16, v_cmp_ge_f32, s_cmp_lt_f32
};

// The float and the integer family of one stem, such as cmp, are neighbours.
constexpr uint32_t stem_of(uint32_t family) { return family / 2; }

// After a mnemonic that only serves as a copy there.
inline constexpr std::string_view copy_mark = " (copy)";

// Numbers the terms that it meets. A mnemonic that it has never heard of is work, and sorted by its parts.
class Vocabulary {
 public:
  // The mnemonic must be without its encoding's suffix.
  uint32_t mnemonic(std::string_view text);
  uint32_t modifier(std::string_view text);

  const Term& operator[](uint32_t term) const { return terms_[term]; }
  std::string_view text(uint32_t term) const { return trim(texts_[term]); }

 private:
  StringPool texts_;
  StringPool classes_;
  std::vector<Term> terms_;
};

// "_e64" for "v_add_f32_e64", or nothing.
std::string_view encoding_suffix(std::string_view mnemonic);

}  // namespace fossilstat::explaining
