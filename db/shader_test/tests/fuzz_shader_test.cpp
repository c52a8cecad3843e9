// The input is a .shader_test file.

#include <cstdlib>

#include "core/error.h"
#include "db/shader_test/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  GlProgram program;
  try {
    program = parse_shader_test({reinterpret_cast<const char*>(data), size});
  } catch (const Damaged&) {
    return 0;
  }
  // A worker must get the very program that its parent read.
  if (parse_shader_test(format_shader_test(program)) != program) std::abort();
  return 0;
}
