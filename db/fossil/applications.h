#pragma once

#include <map>
#include <optional>

#include "db/fossil/graph.h"

namespace fossilstat::fossil {

// Which application record each pipeline is compiled with: that of the application that created it, as the archive's
// links say. Among several, or with no link, the readable record with the lowest hash, which is the one that
// fossilize-replay takes for all.
class Applications {
 public:
  // Adds the records and links that it cannot read to the container's problems.
  Applications(Container& container, Graph& graph);

  // The index of the record's entry.
  std::optional<uint32_t> of(EntryKey pipeline) const;

 private:
  void follow_links(Container& container, const Graph& graph);

  std::optional<uint32_t> first_;
  std::map<EntryKey, uint32_t> linked_;
};

}  // namespace fossilstat::fossil
