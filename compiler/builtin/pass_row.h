#pragma once

#include <string_view>

namespace fossilstat::builtin {

// A row of a table of passes. `Run` calls the pass on the form of the shader that the table is for.
template <class Run>
struct PassRow {
  std::string_view name;  // a pass that runs twice has two rows of one name
  std::string_view summary;
  bool optional = false;  // leaving it out costs only quality
  Run run;
};

}  // namespace fossilstat::builtin
