#include "report/explain/traits.h"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace fossilstat::explaining {
namespace {

std::optional<Trait> shape_trait(const ShaderChange& change) {
  const auto [old_size, new_size] = change.subgroup_size;
  if (old_size != new_size) return Trait{ChangeKind::SubgroupSize, old_size << 16 | new_size};
  if (change.loops != 0) return Trait{change.loops > 0 ? ChangeKind::MoreLoops : ChangeKind::FewerLoops};
  return std::nullopt;
}

ChangeKind finest_change(const Profile& before, const Profile& after) {
  if (before.instructions == 0 || after.instructions == 0) return ChangeKind::NoAssembly;
  if (before.order != after.order) return ChangeKind::Order;
  if (before.operands != after.operands) return ChangeKind::Operands;
  if (before.shape != after.shape) return ChangeKind::Waits;
  return before.text != after.text ? ChangeKind::Registers : ChangeKind::SameAssembly;
}

}  // namespace

ShaderChange change_between(const Profile& before, const Profile& after) {
  ShaderChange change{.instructions = {before.instructions, after.instructions},
                      .finest = finest_change(before, after)};
  if (change.finest == ChangeKind::NoAssembly) return change;
  change.mix = mix_change(before.mix, after.mix);
  // Depth comes first: unrolling an outer loop leaves several copies of the inner one.
  const auto loops = std::pair(after.loop_depth, after.loops) <=> std::pair(before.loop_depth, before.loops);
  change.loops = std::is_gt(loops) ? 1 : std::is_lt(loops) ? -1 : 0;
  return change;
}

std::vector<std::pair<Trait, TermCount>> mix_traits(const Mix& mix, const Vocabulary& vocabulary) {
  std::map<uint32_t, int32_t> by_operation;
  for (const TermCount& each : mix) by_operation[vocabulary[each.term].operation] += each.count;
  std::vector<std::pair<Trait, TermCount>> traits;
  for (const TermCount& each : mix) {
    const Term& term = vocabulary[each.term];
    const bool came = each.count > 0;
    // What the operation's other spellings do not make up for.
    int32_t& net = by_operation[term.operation];
    const int32_t own = came ? std::clamp(net, 0, each.count) : std::clamp(net, each.count, 0);
    net -= own;
    const int32_t work = term.kind == Term::Kind::Work ? own : 0;
    if (work != 0) traits.push_back({{ChangeKind::Mix, term.family, came, false}, {each.term, work}});
    if (work != each.count)
      traits.push_back({{ChangeKind::Mix, term.family, came, true}, {each.term, each.count - work}});
  }
  return traits;
}

std::vector<Evidence> evidence_of(const ShaderChange& change, const Vocabulary& vocabulary) {
  if (const std::optional<Trait> shape = shape_trait(change)) return {{*shape, 0, 1}};
  std::map<Trait, uint32_t> amounts;
  uint32_t work = 0;
  for (const auto& [trait, term] : mix_traits(change.mix, vocabulary)) {
    amounts[trait] += std::abs(term.count);
    if (is_work(trait)) work += std::abs(term.count);
  }
  // The votes differ a little, so that of traits that the same shaders have, the likelier cause wins.
  constexpr float for_spilling = 1.2F, for_work = 1, for_order = 1, for_minor = 0.9F, for_finest = 0.8F;
  // Beside a change of work, a minor one is most often its consequence, and surely so if it is the smaller.
  constexpr float for_minor_beside_work = 0.4F;
  std::vector<Evidence> evidence;
  for (const auto& [trait, amount] : amounts) {
    const float minor = work == 0 ? for_minor : amount >= work ? for_minor_beside_work : 0;
    evidence.push_back({trait, amount, is_work(trait) ? for_work : minor});
  }
  if (const auto [before, after] = change.spilling; before != after)
    evidence.push_back({{after > before ? ChangeKind::MoreSpilling : ChangeKind::LessSpilling}, 0, for_spilling});
  if (work == 0) evidence.push_back({{change.finest}, 0, change.finest == ChangeKind::Order ? for_order : for_finest});
  return evidence;
}

}  // namespace fossilstat::explaining
