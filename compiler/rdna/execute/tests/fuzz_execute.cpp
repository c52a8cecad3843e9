#include <cstring>

#include "compiler/rdna/execute/execute.h"
#include "compiler/rdna/execute/run.h"
#include "compiler/rdna/execute/tests/any_binary.h"

namespace fossilstat::rdna {
namespace {

// A whole comparison runs each binary dozens of times, so most inputs get one short run.
void try_binaries(const Binary& before, const Binary& after, size_t size) {
  if (size % 64 == 0) {
    compare_binaries(before, after);
    return;
  }
  Shader shader(before);
  Inputs inputs(size % 16, {});
  const Run run(shader, {inputs, shader.has_barrier, shader.has_shared_memory}, 200,
                {.rounding_error = size % 4 == 1, .garbles = size % 4 == 2});
}

}  // namespace
}  // namespace fossilstat::rdna

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  std::vector<uint32_t> words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, 4 * words.size());
  try {
    const auto [before, after] = rdna::any_binaries(words);
    rdna::try_binaries(before, after, size);
    const rdna::Binary unpacked = rdna::unpack_binary({reinterpret_cast<const char*>(data), size});
    rdna::try_binaries(unpacked, unpacked, size);
  } catch (const Error&) {
    return 0;  // a refusal
  }
  return 0;
}
