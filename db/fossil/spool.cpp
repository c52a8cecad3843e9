#include "db/fossil/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "core/error.h"

namespace fossilstat::fossil {
namespace {

constexpr uint64_t largest_mapped_spool = 4 << 20;

// /tmp is often held in memory.
Path spool_folder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace

int descriptors_for_archives() { return static_cast<int>(std::min<size_t>(descriptor_limit() / 4, 128)); }

std::string read_at(const FileDescriptor& file, uint64_t offset, size_t size, std::string_view name) {
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (filled < size) {
    const ssize_t got = pread(file.get(), bytes.data() + filled, size - filled, static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error(fmt::format("cannot read {}", name));
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

Spool::Spool(const Path& source)
    : name_(fmt::format("the inflated copy of {} in {} (TMPDIR chooses the folder)", source.string(),
                        spool_folder().string())) {
  std::string pattern = spool_folder() / "fossilstat-XXXXXX";
  file_ = FileDescriptor(mkostemp(pattern.data(), O_CLOEXEC));
  if (file_.get() < 0) throw_system_error("cannot create " + name_);
  unlink(pattern.c_str());
}

void Spool::append(std::string_view bytes) {
  write_all(file_.get(), bytes, name_);
  size_ += bytes.size();
}

// A corpus can have more archives than we have descriptors. Large ones get those to spare, to save address space.
void Spool::seal() {
  if (size_ > largest_mapped_spool && file_.get() < descriptors_for_archives()) return;
  void* mapping = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_.get(), 0);
  if (mapping == MAP_FAILED) return;
  mapping_.reset(static_cast<char*>(mapping), [size = size_](char* address) { munmap(address, size); });
  file_ = FileDescriptor();
}

std::string Spool::read(uint64_t offset, size_t size) const {
  if (!mapping_) return read_at(file_, offset, size, name_);
  std::string bytes(std::string_view(mapping_.get(), size_).substr(offset, size));
  // Pages that stayed mapped would count as our memory.
  constexpr uint64_t mapped_together = 2 << 20;
  const uint64_t start = offset / mapped_together * mapped_together;
  madvise(mapping_.get() + start, std::min(size_ - start, size + 2 * mapped_together), MADV_DONTNEED);
  return bytes;
}

}  // namespace fossilstat::fossil
