// The input is a SPIR-V module whose entry point has the id 4, as in what glslang writes.

#include <cstring>

#include "compiler/vulkan/shader_resources.h"
#include "core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  try {
    fossilstat::vulkan::resources_of(words, 4);
  } catch (const fossilstat::Damaged&) {
    return 0;
  }
  return 0;
}
