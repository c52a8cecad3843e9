#pragma once

#include <vector>

#include "db/fossil/entry.h"
#include "db/fossil/json.h"

namespace fossilstat::fossil {

struct References {
  std::vector<EntryKey> needed;  // sorted, each once
  uint64_t base = 0;             // the pipeline it derives from, which compiling does not need
};

// What an object refers to, found without decoding it. Throws Damaged.
References references_of(Tag tag, const Json& object);

}  // namespace fossilstat::fossil
