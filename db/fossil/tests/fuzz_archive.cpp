// The input is a whole .foz or .foz.zst file.

#include <sys/mman.h>

#include "core/error.h"
#include "db/fossil/listing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  const FileDescriptor file(memfd_create("archive", 0));
  write_all(file.get(), {reinterpret_cast<const char*>(data), size}, "the input");
  std::optional<Archive> archive;
  try {
    archive.emplace(fmt::format("/proc/self/fd/{}", file.get()));
  } catch (const Error&) {
    return 0;
  }
  // Once an archive is open, no damage may escape as an exception.
  for (size_t index = 0; index < archive->pipelines().size(); ++index) archive->resolve(index);
  list_archive(*archive);
  return 0;
}
