#include "report/explain/titles.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"

namespace fossilstat::explaining {
namespace {

// One trait over a cluster.
struct Tally {
  Trait trait;
  size_t shaders = 0;
  int64_t amount = 0;
  std::map<std::string_view, int64_t> spellings;
};

std::map<Trait, Tally> tally_traits(std::span<const ShaderChange> changes, std::span<const uint32_t> members,
                                    const Vocabulary& vocabulary) {
  std::map<Trait, Tally> tallies;
  for (const uint32_t change : members) {
    std::set<Trait> seen;
    for (const auto& [trait, term] : mix_traits(changes[change].mix, vocabulary)) {
      Tally& tally = tallies.try_emplace(trait, Tally{trait}).first->second;
      tally.shaders += seen.insert(trait).second ? 1 : 0;
      tally.amount += std::abs(term.count);
      tally.spellings[vocabulary.text(term.term)] += std::abs(term.count);
    }
  }
  return tallies;
}

// "v_fma_f32", or "v_fmac_f32/v_fma_f32" when the first is not most of it.
std::string spelling_of(const Tally& tally) {
  constexpr size_t most_spellings = 2;
  constexpr double enough = 0.75;
  std::vector<std::pair<std::string_view, int64_t>> spellings(tally.spellings.begin(), tally.spellings.end());
  std::ranges::stable_sort(spellings, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> named;
  int64_t covered = 0;
  for (const auto& [spelling, amount] : spellings) {
    if (covered >= enough * tally.amount) break;
    named.emplace_back(named.size() < most_spellings ? spelling : "...");
    covered = named.size() > most_spellings ? tally.amount : covered + amount;
  }
  return join(named, "/");
}

// Whether the trait goes with the founding one in many shaders.
bool accompanies(const Tally& tally, const Tally& founding, size_t members) {
  constexpr double usual = 0.4, usual_if_minor = 0.8;
  // Copies and waits come and go with any change of work.
  if (tally.trait.is_minor && !founding.trait.is_minor) return false;
  return tally.shaders >= (tally.trait.is_minor ? usual_if_minor : usual) * members;
}

Title mix_title(const Trait& founding, const std::map<Trait, Tally>& tallies, size_t members) {
  constexpr size_t most_each_way = 3;
  constexpr double least_part = 0.2;
  std::vector<const Tally*> chosen;
  for (const auto& [trait, tally] : tallies) {
    if (trait == founding || accompanies(tally, tallies.at(founding), members)) chosen.push_back(&tally);
  }
  std::ranges::sort(chosen, std::greater(),
                    [](const Tally* tally) { return std::tuple(tally->amount, tally->shaders, spelling_of(*tally)); });
  const int64_t largest = chosen[0]->amount;
  std::erase_if(chosen,
                [&](const Tally* tally) { return tally->trait != founding && tally->amount < least_part * largest; });
  Title title;
  std::vector<std::string> went, came;
  for (const Tally* tally : chosen) {
    std::vector<std::string>& list = tally->trait.came ? came : went;
    if (list.size() >= most_each_way && tally->trait != founding) continue;
    list.push_back(spelling_of(*tally));
    title.named.push_back(tally->trait);
  }
  title.text = went.empty()   ? "more " + join(came, " + ")
               : came.empty() ? "fewer " + join(went, " + ")
                              : join(went, " + ") + " became " + join(came, " + ");
  return title;
}

// A loop that comes while the code shrinks, or goes while it grows, is a matter of unrolling.
std::string loop_title(bool more, std::span<const ShaderChange> changes, std::span<const uint32_t> members) {
  const size_t as_unrolling = std::ranges::count_if(members, [&](uint32_t change) {
    return (changes[change].instructions.after < changes[change].instructions.before) == more;
  });
  if (2 * as_unrolling > members.size()) return more ? "a loop is no longer unrolled" : "a loop is now unrolled";
  return more ? "a loop is new, or no longer unrolled" : "a loop is gone, or now unrolled";
}

}  // namespace

Title title_for(const Trait& founding, std::span<const ShaderChange> changes, std::span<const uint32_t> members,
                const Vocabulary& vocabulary) {
  const auto plain = [&](std::string text) { return Title{std::move(text), {founding}}; };
  const bool mix_changed = std::ranges::any_of(members, [&](uint32_t change) { return !changes[change].mix.empty(); });
  const std::string aside = mix_changed ? " (waits, copies and encodings aside)" : "";
  const Both<uint32_t> sizes = changes[members[0]].subgroup_size;
  switch (founding.kind) {
    case ChangeKind::Mix: return mix_title(founding, tally_traits(changes, members, vocabulary), members.size());
    case ChangeKind::MoreLoops: return plain(loop_title(true, changes, members));
    case ChangeKind::FewerLoops: return plain(loop_title(false, changes, members));
    case ChangeKind::SubgroupSize:
      return plain(fmt::format("the subgroup size went from {} to {}", sizes.before, sizes.after));
    case ChangeKind::MoreSpilling: return plain("more spilling or scratch memory");
    case ChangeKind::LessSpilling: return plain("less spilling or scratch memory");
    case ChangeKind::Order: return plain("same instructions in another order" + aside);
    case ChangeKind::Operands: return plain("same instructions with other operands" + aside);
    case ChangeKind::Waits: return plain("only waits and copies differ");
    case ChangeKind::Registers: return plain("only registers differ");
    case ChangeKind::SameAssembly: return plain("the same instructions and registers, with other statistics");
    case ChangeKind::NoAssembly: return plain("the compiler gives no assembly to compare");
    case ChangeKind::Other: break;
  }
  return plain("other changes");
}

}  // namespace fossilstat::explaining
