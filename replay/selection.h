#pragma once

#include <set>

#include "replay/replay.h"

namespace fossilstat {

// --apps and --pipeline. An empty list means all. The selector throws Error for a name that the corpus lacks.
Selector select_named(std::vector<std::string> apps, std::vector<std::string> pipelines);

Selector select_keys(std::set<PipelineKey> keys);

// `second` chooses among those that `first` has chosen. Either may be null.
Selector select_in_turn(Selector first, Selector second);

}  // namespace fossilstat
