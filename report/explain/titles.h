#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/explain/traits.h"

namespace fossilstat::explaining {

struct Title {
  std::string text;
  std::vector<Trait> named;  // the traits that it speaks of
};

// Says what the members have in common, given the trait that they were gathered for.
Title title_for(const Trait& founding, std::span<const ShaderChange> changes, std::span<const uint32_t> members,
                const Vocabulary& vocabulary);

}  // namespace fossilstat::explaining
