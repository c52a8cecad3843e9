#include "core/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/error.h"

namespace fossilstat {

void throw_system_error(std::string_view what) { throw Error("{}: {}", what, std::generic_category().message(errno)); }

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

FileDescriptor open_for_reading(const Path& path) {
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw_system_error(path.native());
  return file;
}

size_t read_up_to(int descriptor, char* buffer, size_t size, std::string_view name) {
  size_t filled = 0;
  while (filled < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer + filled, size - filled));
    if (count < 0) throw_system_error(name);
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) throw_system_error(name);
    bytes.remove_prefix(count);
  }
}

std::string read_file(const Path& path) {
  const FileDescriptor file = open_for_reading(path);
  std::string bytes;
  size_t filled = 0;
  while (filled == bytes.size()) {
    bytes.resize(filled * 2 + 16384);
    filled += read_up_to(file.get(), bytes.data() + filled, bytes.size() - filled, path.native());
  }
  bytes.resize(filled);
  return bytes;
}

void write_file(const Path& path, std::string_view bytes) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_system_error(path.native());
  write_all(file.get(), bytes, path.native());
}

size_t descriptor_limit() { return sysconf(_SC_OPEN_MAX); }

Path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "fossilstat-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_system_error(pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace fossilstat
