#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "report/explain/groups.h"

namespace fossilstat::explaining {

// Something that can be said of a shader's change, and of other shaders' too.
struct Trait {
  ChangeKind kind = ChangeKind::Mix;
  // For Mix: instructions of this family came, or went. For SubgroupSize: the two sizes.
  uint32_t family = 0;
  bool came = false;
  bool is_minor = false;  // of fillers, modifiers, or another spelling of the same operation

  auto operator<=>(const Trait&) const = default;
};

struct Evidence {
  Trait trait;
  uint32_t amount = 0;  // of instructions
  // Towards founding a cluster on the trait. With 0, the shader does not join for this trait either.
  float vote = 0;
};

// Never empty. A change of shape comes alone, as it explains any change of the mix.
std::vector<Evidence> evidence_of(const ShaderChange& change, const Vocabulary& vocabulary);

// The traits of the mix alone, each with the term that it comes from.
std::vector<std::pair<Trait, TermCount>> mix_traits(const Mix& mix, const Vocabulary& vocabulary);

constexpr bool is_work(const Trait& trait) { return trait.kind == ChangeKind::Mix && !trait.is_minor; }

}  // namespace fossilstat::explaining
