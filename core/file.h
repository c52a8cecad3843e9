#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace fossilstat {

using Path = std::filesystem::path;

// Everything here throws Error, naming the file and the cause.

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

FileDescriptor open_for_reading(const Path& path);
// Fills `buffer` unless the input ends first, and returns how much was read. `name` is for the error.
size_t read_up_to(int descriptor, char* buffer, size_t size, std::string_view name);
void write_all(int descriptor, std::string_view bytes, std::string_view name);

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view bytes);

// How many files this process may have open.
size_t descriptor_limit();

// The running program's own file.
Path program_path();

// A new folder under $TMPDIR, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace fossilstat
