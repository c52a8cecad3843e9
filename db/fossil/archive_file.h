#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/digest.h"
#include "core/file.h"
#include "db/fossil/entry.h"
#include "db/fossil/spool.h"

namespace fossilstat {

// The key that a file name of the form TAG.HASH.json spells.
std::optional<EntryKey> key_of_file_name(std::string_view name);

// Where an entry lies. A game has a million of these, so they are packed.
struct StoredEntry {
  static constexpr unsigned file_bits = 18;

  EntryHeader header;
  uint64_t offset : 43;       // of its payload; in a folder, the number of its file
  uint64_t is_cut : 1;        // the file ends before its payload does
  uint64_t is_corrupt : 1;    // in a zip file, which has checks of its own
  uint64_t file : file_bits;  // among those of its container
  uint64_t is_borrowed : 1;   // only a neighbour has an entry with this key
};

// One .foz, .foz.zst or .zip file, or one folder of TAG.HASH.json files.
class ArchiveFile {
 public:
  // Holds the file open for a series of reads.
  class Reader {
   public:
    explicit Reader(const ArchiveFile& source) : source_(source) {}

    // Throws Damaged when the entry is cut or its sizes are impossible, and Error when the file cannot be read.
    std::string stored_bytes(const StoredEntry& entry);
    // Fewer than `size` at the end of the file. Not for folders.
    std::string bytes_at(uint64_t offset, size_t size);

   private:
    const ArchiveFile& source_;
    FileDescriptor file_;
  };

  // Throws Damaged when it holds nothing to read, and Error when this machine cannot read it.
  explicit ArchiveFile(const Path& path);

  const Path& path() const { return path_; }
  // In the file's order and with its repeats, once.
  std::vector<StoredEntry> take_entries() { return std::exchange(entries_, {}); }
  const std::vector<std::string>& problems() const { return problems_; }

  // Throws Error when it was written to, replaced or removed since it was opened.
  void check_unchanged() const;
  [[noreturn]] void fail_as_changed() const;

 private:
  class Scanner;

  void add_problem(std::string_view cause);
  void list_folder();
  void spool();
  void unzip();
  void check_start(std::string_view start) const;
  Digest stamp() const;

  Path path_;
  Path absolute_path_;
  uint64_t size_ = 0;
  Digest stamp_;         // of its files' inodes, sizes and times
  FileDescriptor file_;  // open only while the process has descriptors to spare
  std::optional<fossil::Spool> spool_;
  bool is_zip_ = false;
  std::vector<std::string> file_names_;  // of a folder
  std::vector<StoredEntry> entries_;
  std::vector<std::string> problems_;
};

}  // namespace fossilstat
