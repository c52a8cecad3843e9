#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace {

int read_options() {
  int found = 0;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* option : {"RADV_WALKED=1", "walked=1"}) found += std::strcmp(*entry, option) == 0 ? 1 : 0;
  }
  for (const char* name : {"stand_in_option", "consumed"}) found += secure_getenv(name) != nullptr ? 1 : 0;
  unsetenv("consumed");
  return found;
}

}  // namespace

// Built twice, with two values of VARIANT, to stand for a driver before and after a patch. It asks as it is loaded,
// which for a preloaded library is before main.
extern "C" const int stand_in_driver = read_options() + VARIANT;
