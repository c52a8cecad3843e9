#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.h"

namespace fossilstat::fossil {

// An archive stays open only if its descriptor is below this number. A new descriptor is the lowest free one.
int descriptors_for_archives();

// Up to `size` bytes of a file. Throws Error, with `name` in its message.
std::string read_at(const FileDescriptor& file, uint64_t offset, size_t size, std::string_view name);

// A nameless file on disk for input that allows no random access: a .zst file or a pipe. Everything throws Error.
class Spool {
 public:
  explicit Spool(const Path& source);

  void append(std::string_view bytes);
  // Call this between the last append and the first read.
  void seal();
  std::string read(uint64_t offset, size_t size) const;

 private:
  std::string name_;
  uint64_t size_ = 0;
  FileDescriptor file_;
  std::shared_ptr<char> mapping_;
};

}  // namespace fossilstat::fossil
