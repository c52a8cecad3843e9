#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/fossil/archive_file.h"

namespace fossilstat {

// The entries of one or more files as one index, with no regard to what they refer to.
class Container {
 public:
  // Holds a file open for a series of reads.
  class Reader {
   public:
    explicit Reader(const Container& container) : container_(container) {}

    // Throws Damaged when the entry is cut or its sizes are impossible, and Error when its file cannot be read.
    std::string stored_bytes(const StoredEntry& entry);

   private:
    const Container& container_;
    std::optional<ArchiveFile::Reader> reader_;
    size_t file_ = 0;
  };

  // `path` stands for the whole in messages. Throws Damaged when none of `files` holds anything to read, and Error
  // when this machine cannot read a file.
  Container(Path path, std::span<const Path> files, std::span<const Path> neighbours);

  const Path& path() const { return path_; }
  const ArchiveFile& file_of(const StoredEntry& entry) const { return files_[entry.file]; }
  // Sorted by key. Of entries with one key the first sound one is kept. Application links are left out.
  const std::vector<StoredEntry>& entries() const { return entries_; }
  // The application records with their repeats, sorted by key.
  const std::vector<StoredEntry>& record_copies() const { return record_copies_; }
  // The application links of its own files, once. They only matter, and are only given, when there are several records.
  std::vector<StoredEntry> take_links();
  // The index of the first entry whose key is not less than `key`.
  size_t lower_bound(EntryKey key) const;
  std::optional<size_t> find(EntryKey key) const;

  const std::vector<std::string>& problems() const { return problems_; }
  void add_problem(std::string_view cause);

  // Throws Error when a file was written to, replaced or removed since it was opened.
  void check_unchanged() const;

 private:
  void add_file(const Path& path, bool is_neighbour);
  void drop_repeats();

  Path path_;
  std::vector<ArchiveFile> files_;  // its own come first
  std::vector<StoredEntry> entries_;
  std::vector<StoredEntry> record_copies_;
  std::vector<StoredEntry> links_;
  std::vector<std::string> problems_;
};

}  // namespace fossilstat
