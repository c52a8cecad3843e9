// Greedy set cover. Each round founds a cluster on the trait that most of the remaining shaders have. A patch's own
// effect is in nearly every shader that it touches, while each knock-on change is in only some, so the cause wins, and
// takes its shaders with whatever else happened to them.
#include "report/explain/groups.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "report/explain/titles.h"
#include "report/explain/traits.h"

namespace fossilstat::explaining {
namespace {

using AllEvidence = std::vector<std::vector<Evidence>>;  // by change
// How much of each stem's work came, and went. One rewrite often serves floats and integers alike.
using Heading = std::map<std::pair<uint32_t, bool>, double>;

Trait commonest_trait(const AllEvidence& evidence, std::span<const uint32_t> remaining) {
  std::map<Trait, double> votes;
  for (const uint32_t change : remaining) {
    for (const Evidence& each : evidence[change]) votes[each.trait] += each.vote;
  }
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

Heading with_length_one(Heading heading) {
  double squares = 0;
  for (const auto& [stem, part] : heading) squares += part * part;
  for (auto& [stem, part] : heading) part /= std::sqrt(squares);
  return heading;
}

Heading heading_of(std::span<const Evidence> evidence) {
  Heading heading;
  for (const Evidence& each : evidence) {
    if (is_work(each.trait)) heading[{stem_of(each.trait.family), each.trait.came}] += each.amount;
  }
  return with_length_one(std::move(heading));
}

// A large shader counts no more than a small one.
Heading mean_heading(const AllEvidence& evidence, std::span<const uint32_t> members) {
  Heading sum;
  for (const uint32_t change : members) {
    for (const auto& [stem, part] : heading_of(evidence[change])) sum[stem] += part;
  }
  return with_length_one(std::move(sum));
}

bool goes_the_same_way(std::span<const Evidence> evidence, const Heading& heading) {
  // One stem of three that weigh alike gives 0.58, and is not enough.
  constexpr double least_cosine = 0.65;
  double cosine = 0;
  for (const auto& [stem, part] : heading_of(evidence)) cosine += heading.contains(stem) ? heading.at(stem) * part : 0;
  return cosine > least_cosine;
}

// Takes the cluster's members out of `remaining`: those with the trait, and those in which another change hides it.
std::vector<uint32_t> take_members(const AllEvidence& evidence, const Trait& trait, std::vector<uint32_t>& remaining) {
  const auto has_trait = [&](uint32_t change) {
    return std::ranges::any_of(evidence[change],
                               [&](const Evidence& each) { return each.trait == trait && each.vote > 0; });
  };
  std::vector<uint32_t> founders;
  std::ranges::copy_if(remaining, std::back_inserter(founders), has_trait);
  const Heading heading = is_work(trait) ? mean_heading(evidence, founders) : Heading();
  const auto taken = std::ranges::stable_partition(
      remaining, [&](uint32_t change) { return !has_trait(change) && !goes_the_same_way(evidence[change], heading); });
  std::vector<uint32_t> members(taken.begin(), taken.end());
  remaining.erase(taken.begin(), taken.end());
  return members;
}

uint32_t example_of(std::span<const ShaderChange> changes, const AllEvidence& evidence,
                    std::span<const uint32_t> members, std::span<const Trait> named) {
  return *std::ranges::min_element(members, {}, [&](uint32_t change) {
    const auto shown = std::ranges::count_if(
        evidence[change], [&](const Evidence& each) { return std::ranges::count(named, each.trait) != 0; });
    const ShaderChange& own = changes[change];
    const bool shows_nothing = own.finest == ChangeKind::SameAssembly || own.finest == ChangeKind::NoAssembly;
    return std::tuple(-shown, shows_nothing, std::max(own.instructions.before, own.instructions.after));
  });
}

std::vector<MnemonicChange> summed_mix(std::span<const ShaderChange> changes, std::span<const uint32_t> members,
                                       const Vocabulary& vocabulary) {
  std::map<uint32_t, int64_t> counts;
  for (const uint32_t change : members) {
    for (const TermCount& each : changes[change].mix) counts[each.term] += each.count;
  }
  std::vector<MnemonicChange> mix;
  for (const auto& [term, count] : counts) {
    if (count != 0 && vocabulary[term].kind != Term::Kind::Modifier)
      mix.push_back({std::string(vocabulary.text(term)), count});
  }
  std::ranges::sort(mix, {},
                    [](const MnemonicChange& each) { return std::pair(-std::abs(each.count), each.mnemonic); });
  return mix;
}

}  // namespace

std::string_view name_of(ChangeKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"mix", "more_loops", "fewer_loops", "subgroup_size", "more_spilling", "less_spilling", "order", "operands",
       "waits", "registers", "same_assembly", "no_assembly", "other"});
  static_assert(names.size() == static_cast<size_t>(ChangeKind::Other) + 1);
  return names[static_cast<size_t>(kind)];
}

std::vector<Cluster> cluster_changes(std::span<const ShaderChange> changes, const Vocabulary& vocabulary,
                                     size_t limit) {
  AllEvidence evidence;
  evidence.reserve(changes.size());
  for (const ShaderChange& change : changes) evidence.push_back(evidence_of(change, vocabulary));
  std::vector<uint32_t> remaining(changes.size());
  std::iota(remaining.begin(), remaining.end(), 0);

  std::vector<Cluster> clusters;
  const auto add = [&](const Trait& trait, std::vector<uint32_t> members) {
    Title title = title_for(trait, changes, members, vocabulary);
    Cluster& cluster = clusters.emplace_back(Cluster{trait.kind, std::move(title.text), std::move(members)});
    cluster.example = example_of(changes, evidence, cluster.members, title.named);
    cluster.mix = summed_mix(changes, cluster.members, vocabulary);
  };
  while (!remaining.empty() && clusters.size() < limit) {
    const Trait trait = commonest_trait(evidence, remaining);
    add(trait, take_members(evidence, trait, remaining));
  }
  std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& cluster) { return cluster.members.size(); });
  if (!remaining.empty()) add({ChangeKind::Other}, std::move(remaining));
  return clusters;
}

}  // namespace fossilstat::explaining
