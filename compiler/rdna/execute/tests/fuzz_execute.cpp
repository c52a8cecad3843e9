#include <cstring>

#include "compiler/rdna/execute/tests/any_binary.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  std::vector<uint32_t> words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, 4 * words.size());
  rdna::compare_any(words);
  try {
    const rdna::Binary binary = rdna::unpack_binary({reinterpret_cast<const char*>(data), size});
    rdna::compare_binaries(binary, binary);
  } catch (const Error&) {
    return 0;  // which is how a packed binary is refused
  }
  return 0;
}
