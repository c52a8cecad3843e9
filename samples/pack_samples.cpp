// pack-samples OUTPUT SHADER...: `fossilstat pack` for the build, which then need not repack when a compiler changes.

#include <exception>

#include "core/terminal.h"
#include "db/fossil/pack/pack.h"

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::invalid_argument("usage: pack-samples OUTPUT SHADER...");
    const std::vector<fossilstat::Path> shaders(argv + 2, argv + argc);
    fossilstat::write_file(argv[1], fossilstat::pack_shaders(shaders).bytes);
    return 0;
  } catch (const std::exception& error) {
    fossilstat::print_note(error.what());
    return 1;
  }
}
