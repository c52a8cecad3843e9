#pragma once

#include <map>
#include <optional>

#include "db/fossil/graph.h"

namespace fossilstat::fossil {

// Which application record each pipeline is compiled with: that of the application that created it, as the archive's
// links say. With no link it is a record of the pipeline's file, or failing that of any file. Among several it is the
// readable one with the lowest hash, which fossilize-replay takes for all.
class Applications {
 public:
  // Adds the records and links that it cannot read to the container's problems.
  Applications(Container& container, Graph& graph);

  // Both go by the index of their entry.
  std::optional<uint32_t> of(uint32_t pipeline) const;

 private:
  void follow_links(Container& container, const Graph& graph);

  static constexpr uint32_t unlinked = UINT32_MAX;

  const Container& container_;
  std::optional<uint32_t> first_;
  std::map<uint32_t, uint32_t> by_file_;
  std::vector<uint32_t> linked_;  // for each entry, or empty
};

}  // namespace fossilstat::fossil
