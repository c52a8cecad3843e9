#include "db/fossil/container.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/json.h"

namespace fossilstat {
namespace {

// Of entries with one key, the first that can be read; the very first when none can.
const StoredEntry& first_sound_copy(std::span<const StoredEntry> copies, Container::Reader& reader) {
  if (copies.size() == 1) return copies[0];
  // Copies that were written alike can only have been damaged since, and their CRC shows that.
  const bool are_alike = std::ranges::all_of(copies, [&](const StoredEntry& copy) {
    const EntryHeader& first = copies[0].header;
    return first.crc != 0 && copy.header.crc == first.crc && copy.header.size == first.size &&
           copy.header.storage == first.storage;
  });
  const auto is_sound = [&](const StoredEntry& copy) {
    try {
      const std::string stored = reader.stored_bytes(copy);
      if (are_alike || copy.header.tag == Tag::BucketInfo) {
        check_crc(copy.header, stored);
      } else {
        const fossil::Document parsed(copy.header.key(), unpack_payload(copy.header, stored));
      }
      return true;
    } catch (const Damaged&) {
      return false;
    }
  };
  const auto found = std::ranges::find_if(copies, is_sound);
  return found == copies.end() ? copies[0] : *found;
}

}  // namespace

Container::Container(Path path, std::span<const Path> files, std::span<const Path> neighbours)
    : path_(std::move(path)) {
  constexpr size_t most_files = size_t{1} << StoredEntry::file_bits;
  if (files.size() + neighbours.size() > most_files) {
    throw Damaged("{}: split over more than the limit of {} files", path_.string(), most_files);
  }
  for (const Path& file : files) add_file(file, false);
  if (files_.empty()) throw Damaged("{}", join(problems_, "; "));
  for (const Path& file : neighbours) add_file(file, true);
  drop_repeats();
}

void Container::add_file(const Path& path, bool is_neighbour) {
  try {
    files_.emplace_back(path);
  } catch (const Damaged& damage) {
    problems_.emplace_back(damage.what());
    return;
  }
  ArchiveFile& file = files_.back();
  problems_.insert(problems_.end(), file.problems().begin(), file.problems().end());
  for (StoredEntry entry : file.take_entries()) {
    entry.file = files_.size() - 1;
    entry.is_borrowed = is_neighbour;
    if (entry.header.tag != Tag::ApplicationLink) {
      entries_.push_back(entry);
    } else if (!is_neighbour) {
      links_.push_back(entry);
    }
  }
}

void Container::drop_repeats() {
  std::ranges::sort(entries_, {}, [](const StoredEntry& entry) {
    return std::tuple<Tag, uint64_t, uint64_t, uint64_t>(entry.header.tag, entry.header.hash, entry.file, entry.offset);
  });
  record_copies_.assign(entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(lower_bound({Tag::Sampler, 0})));

  Reader reader(*this);
  std::map<size_t, uint64_t> replaced;  // by file
  auto kept = entries_.begin();
  for (auto first = entries_.begin(), last = first; first != entries_.end(); first = last) {
    while (last != entries_.end() && last->header.key() == first->header.key()) ++last;
    const StoredEntry& chosen = first_sound_copy({first, last}, reader);
    // A cut has been reported already.
    if (&chosen != &*first && !first->is_cut) ++replaced[first->file];
    const bool is_borrowed = first->is_borrowed;
    *kept = chosen;
    kept++->is_borrowed = is_borrowed;
  }
  entries_.erase(kept, entries_.end());
  entries_.shrink_to_fit();
  for (const auto& [file, count] : replaced) {
    problems_.push_back(
        fmt::format("{}: damage in {}; another copy is used", files_[file].path().string(), counted(count, "record")));
  }
}

std::vector<StoredEntry> Container::take_links() {
  std::vector<StoredEntry> links = std::exchange(links_, {});
  if (lower_bound({Tag::Sampler, 0}) < 2) links.clear();
  return links;
}

size_t Container::lower_bound(EntryKey key) const {
  const auto precedes = [&](const StoredEntry& entry) { return entry.header.key() < key; };
  return std::partition_point(entries_.begin(), entries_.end(), precedes) - entries_.begin();
}

std::optional<size_t> Container::find(EntryKey key) const {
  const size_t index = lower_bound(key);
  if (index == entries_.size() || entries_[index].header.key() != key) return std::nullopt;
  return index;
}

void Container::add_problem(std::string_view cause) {
  problems_.push_back(fmt::format("{}: {}", path_.string(), cause));
}

void Container::check_unchanged() const {
  for (const ArchiveFile& file : files_) file.check_unchanged();
}

std::string Container::Reader::stored_bytes(const StoredEntry& entry) {
  if (!reader_ || file_ != entry.file) reader_.emplace(container_.file_of(entry));
  file_ = entry.file;
  return reader_->stored_bytes(entry);
}

}  // namespace fossilstat
