#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/file.h"

struct ZSTD_DCtx_s;

namespace fossilstat {

std::string zstd_compress(std::string_view bytes, int level = 3);
// For what zstd_compress wrote. Throws Error when it is damaged or would exceed 1 GiB.
std::string zstd_decompress(std::string_view frame);

// Reads a file or pipe from start to end, through zstd when it begins as a zstd frame.
class InputStream {
 public:
  explicit InputStream(const Path& path);

  bool is_compressed() const { return context_ != nullptr; }
  // Reads up to `size` bytes and returns how many; call it until that is 0. Damaged or cut compressed data
  // throws Damaged, once all that precedes the damage has been returned.
  size_t read(char* buffer, size_t size);

 private:
  bool refill();

  Path path_;
  FileDescriptor file_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string pending_;
  size_t position_ = 0;
  bool inside_frame_ = false;
  std::string fault_;
};

}  // namespace fossilstat
