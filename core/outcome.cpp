#include "core/outcome.h"

namespace fossilstat {

std::string_view name_of(PipelineType type) {
  constexpr std::array names = {"graphics", "compute", "ray tracing"};
  return names.at(static_cast<size_t>(type));
}

std::string_view name_of(Status status) {
  constexpr std::array names = {"compiled", "unsupported", "damaged", "failed", "crashed", "timed out"};
  return names.at(static_cast<size_t>(status));
}

}  // namespace fossilstat
