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

// The entries of a .foz file, a .foz.zst file or a folder, with no regard to what they mean.
class Container {
 public:
  struct Entry {
    EntryHeader header;
    uint64_t offset : 63;  // of its payload; in a folder, the number of its file
    uint64_t is_cut : 1;   // the file ends before its payload does
  };

  // Holds the file open for a series of reads.
  class Reader {
   public:
    explicit Reader(const Container& container) : container_(container) {}

    // Throws Damaged when the entry is cut or its sizes are impossible, and Error when the file cannot be read.
    std::string stored_bytes(const Entry& entry);
    // Fewer than `size` at the end of the file. Not for folders.
    std::string bytes_at(uint64_t offset, size_t size);

   private:
    const Container& container_;
    FileDescriptor file_;
  };

  // Throws Damaged when it holds nothing to read, and Error when this machine cannot read it.
  explicit Container(const Path& path);

  const Path& path() const { return path_; }
  // Sorted by key. Of entries with one key the first sound one is kept. Application links are left out.
  const std::vector<Entry>& entries() const { return entries_; }
  // The application links, once. They only matter, and are only given, when there are several records.
  std::vector<Entry> take_links();
  // The index of the first entry whose key is not less than `key`.
  size_t lower_bound(EntryKey key) const;
  std::optional<size_t> find(EntryKey key) const;

  const std::vector<std::string>& problems() const { return problems_; }
  void add_problem(std::string_view cause);

  // Throws Error when it was written to, replaced or removed since it was opened.
  void check_unchanged() const;
  [[noreturn]] void fail_as_changed() const;

 private:
  class Scanner;

  void add_entry(const Entry& entry);
  void drop_repeats();
  void list_folder();
  void spool();
  void check_start(std::string_view start) const;
  Digest stamp() const;

  Path path_;
  Path absolute_path_;
  uint64_t size_ = 0;
  Digest stamp_;         // of its files' inodes, sizes and times
  FileDescriptor file_;  // open only while the process has descriptors to spare
  std::optional<fossil::Spool> spool_;
  std::vector<std::string> file_names_;  // of a folder
  std::vector<Entry> entries_;
  std::vector<Entry> links_;
  std::vector<std::string> problems_;
};

}  // namespace fossilstat
