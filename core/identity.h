#pragma once

#include <string>
#include <string_view>

#include "core/run_info.h"

// What decides a compiler's results. The facts of its build are known once it has started, and alike in all its runs.
// Observed facts are gathered as it works, so two runs of one compiler need not have the same ones.
namespace fossilstat {

// The name of an observed fact is one of these, and then the name of a variable or a library.
namespace observed {
inline const std::string variable = "variable ";          // its value, as core/secrets.h allows
inline const std::string file = "file ";                  // a digest of the files that the variable names
inline const std::string late_library = "late library ";  // a digest of a library that is not loaded from the start
// These tell more of the above, and two compilers are never told apart by them.
inline const std::string read = "read ";                    // the compiler opened the variable's files for reading
inline const std::string written = "written ";              // or for writing; what it only writes does not count
inline const std::string where = "where ";                  // the place of libraries, which count by their content
inline const std::string own_library = where + "library ";  // of one that is not the system's

inline const std::string unset = "(unset)";
inline const std::string unsteady = "(changed during the run)";
}  // namespace observed

// Whether the fact is observed, and can tell two compilers apart.
bool is_dependency(const Facts& facts, const std::string& fact);

// A digest of the build, followed by one of the dependencies but for unset variables.
std::string identity_of(const CompilerInfo& compiler);
inline constexpr size_t build_digits = 16;
inline std::string_view build_of(std::string_view identity) { return identity.substr(0, build_digits); }

// Whether every dependency of `then` is known to be the same `now`, so that its results still stand.
bool still_hold(const Facts& then, const Facts& now);

// "the compiler differs (variable ACO_DEBUG)", or nothing for one build whose runs agree in all that both observed.
std::string compiler_difference(const RunInfo& one, const RunInfo& other);

// For facts that were gathered without regard to secrets. Returns the variables as they were.
std::map<std::string, std::string> hide_secret_facts(Facts& facts);

// Names the GPU by its device, or by other facts where the device's name does not tell one chip from another.
void name_gpu(CompilerInfo& compiler);

}  // namespace fossilstat
