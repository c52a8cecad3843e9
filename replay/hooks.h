#pragma once

#include <string>
#include <vector>

// The program defines getenv, open and their like, so that every library's calls pass through it on their way to a
// preloaded shim or the C library. That includes the calls of constructors, before main.
namespace fossilstat {

// Between the places that one variable names.
inline constexpr const char* place_separators = ":,;=";

struct Access {
  enum class Kind : char {
    Variable = 'v',  // it was asked for, set or not
    Read = 'r',      // a file at or below a path in this variable was opened for reading
    Written = 'w',   // or for writing
    Library = 'l',   // the path of one that is loaded, or was
  };
  Kind kind;
  std::string name;
};

// While one exists, the accesses of its thread are ours and not the compiler's, and are not noted.
class Unobserved {
 public:
  Unobserved();
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  ~Unobserved();
};

// Throws Error when the libraries do not reach the hooks.
void check_hooks();

// What has happened since the last call. Throws Error when some of it went unnoted.
std::vector<Access> take_accesses();

}  // namespace fossilstat
