#include "report/explain/vocabulary.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "report/explain/syntax.h"

namespace fossilstat::explaining {
namespace {

// These tables hold the parts of mnemonics, which underscores and dots divide.
using Parts = std::string_view;

constexpr Parts filler_parts =
    " mov swap swz copy parallelcopy nop wait waitcnt sync delay clause code inst logical startpgm setprio ";
// Conditions, widths and the like.
constexpr Parts detail_parts =
    " lt le eq ne lg neq nlt nle nlg o u f s b scc0 scc1 vccz vccnz execz execnz lo hi nc co ci pk x xy xyz xyzw "
    "byte ubyte sbyte short ushort sshort dword ";

struct Synonym {
  Parts part, usual;
};

// What a compiler picks late, by where the operands happen to be. An empty one says nothing about the operation.
constexpr auto same_operations = std::to_array<Synonym>(
    {{"fmac", "fma"},  {"fmaak", "fma"},    {"fmamk", "fma"},    {"mac", "mad"},    {"madak", "mad"},
     {"madmk", "mad"}, {"subrev", "sub"},   {"subbrev", "subb"}, {"movk", "mov"},   {"addk", "add"},
     {"mulk", "mul"},  {"cmpk", "cmp"},     {"gt", "lt"},        {"ge", "le"},      {"ngt", "nlt"},
     {"nge", "nle"},   {"dot2acc", "dot2"}, {"dot2c", "dot2"},   {"dot4c", "dot4"}, {"dual", ""}});
// One idea under its names in the scalar and the vector unit.
constexpr auto same_families = std::to_array<Synonym>({{"lshlrev", "lshl"},
                                                       {"lshrrev", "lshr"},
                                                       {"ashrrev", "ashr"},
                                                       {"cselect", "cndmask"},
                                                       {"mixlo", "mix"},
                                                       {"mixhi", "mix"}});

template <size_t Count>
std::string_view usual_part(const std::array<Synonym, Count>& synonyms, std::string_view part) {
  const auto found = std::ranges::find(synonyms, part, &Synonym::part);
  return found != synonyms.end() ? found->usual : part;
}

bool is_among(Parts parts, std::string_view part) { return parts.find(" " + std::string(part) + " ") != Parts::npos; }

// "f32", "u24", "bf16", "dwordx4"
bool is_type_part(std::string_view part) {
  const size_t letters = std::ranges::find_if(part, is_digit) - part.begin();
  return letters < part.size() && is_among(" f bf i u s b d dwordx ", part.substr(0, letters));
}

}  // namespace

uint32_t Vocabulary::mnemonic(std::string_view text) {
  const uint32_t term = texts_.intern(text);
  if (term < terms_.size()) return term;

  std::string spelling = to_lower(text);
  const size_t dot = spelling.find('.');
  std::ranges::replace(spelling, '.', '_');
  std::string operation, family;
  bool is_float = false, is_filler = false;
  for (const std::string_view spelled : split(spelling, '_')) {
    const std::string_view part = usual_part(same_operations, spelled);
    if (part.empty()) continue;
    const bool is_unit = operation.empty() && part.size() == 1 && text.size() > 1;
    const bool is_suffix = static_cast<size_t>(spelled.data() - spelling.data()) > dot;
    operation.append(part) += ' ';
    is_float = is_float || (part[0] == 'f' && (part.size() == 1 || is_type_part(part)));
    if (is_unit || is_suffix || (!family.empty() && (is_type_part(part) || is_among(detail_parts, part)))) continue;
    if (family.empty()) is_filler = is_among(filler_parts, part) || text.ends_with(copy_mark);
    family.append(usual_part(same_families, part)) += ' ';
  }
  terms_.push_back({is_filler ? Term::Kind::Filler : Term::Kind::Work, classes_.intern(operation),
                    2 * classes_.intern(family) + (is_float && !is_filler ? 1 : 0)});
  return term;
}

uint32_t Vocabulary::modifier(std::string_view text) {
  // The space tells the modifier "mul" from the mnemonic.
  const uint32_t term = texts_.intern(" " + std::string(text));
  if (term == terms_.size()) {
    // "(nop1)" and "(nop2)" are of one family.
    const size_t end = text.starts_with('(') ? text.find_first_of("0123456789") : text.size();
    terms_.push_back({Term::Kind::Modifier, classes_.intern(text), 2 * classes_.intern(text.substr(0, end))});
  }
  return term;
}

std::string_view encoding_suffix(std::string_view mnemonic) {
  for (const std::string_view suffix : {"_e32", "_e64_dpp", "_e64", "_sdwa", "_dpp"}) {
    if (mnemonic.ends_with(suffix)) return suffix;
  }
  return {};
}

}  // namespace fossilstat::explaining
