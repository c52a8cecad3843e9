// The input is a SPIR-V file for `pack`.

#include <cstring>

#include "core/error.h"
#include "db/fossil/pack/pipelines.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  if (size < 4) return 0;
  pack::Shader shader{"input.spv", std::vector<uint32_t>(size / 4)};
  std::memcpy(shader.code.data(), data, size / 4 * 4);
  try {
    shader.reflection = pack::reflect(shader.code);
    ArchiveWriter writer(newest_archive_version, Storage::Raw);
    pack::add_pipelines(writer, {shader}, "input");
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
