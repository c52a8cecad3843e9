// The input is a whole .foz, .foz.zst or .zip file, or one of Steam's manifests.

#include <sys/mman.h>

#include "core/error.h"
#include "db/fossil/listing.h"
#include "db/fossil/manifest.h"
#include "db/fossil/steam.h"
#include "db/fossil/zip.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  const FileDescriptor file(memfd_create("archive", 0));
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  write_all(file.get(), bytes, "the input");
  const Path path = fmt::format("/proc/self/fd/{}", file.get());
  // What a search of a folder reads.
  fossil::game_in_manifest(bytes);
  fossil::is_zipped_capture(path);
  fossil::may_hold_captures(path);

  std::optional<Archive> archive;
  try {
    archive.emplace(path);
  } catch (const Error&) {
    return 0;
  }
  // Once an archive is open, no damage may escape as an exception.
  for (size_t index = 0; index < archive->pipelines().size(); ++index) archive->resolve(index);
  list_archive(*archive);
  return 0;
}
