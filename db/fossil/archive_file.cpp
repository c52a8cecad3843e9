#include "db/fossil/archive_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "core/compression.h"
#include "core/error.h"
#include "core/text.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/zip.h"

namespace fossilstat {
namespace {

constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";
// pzstd starts its files with a frame that decoders skip.
constexpr std::string_view zstd_skippable_magic = "\x50\x2a\x4d\x18";

}  // namespace

std::optional<EntryKey> key_of_file_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  if (parts.size() != 3 || parts[1].size() != 16 || to_lower(parts[2]) != "json") return std::nullopt;
  const auto tag = parse_number<unsigned>(parts[0], 16);
  const auto hash = parse_number<uint64_t>(parts[1], 16);
  if (!tag || *tag >= tag_count || !hash) return std::nullopt;
  return EntryKey{static_cast<Tag>(*tag), *hash};
}

// Walks the headers of a file. Where a size leads astray, it searches for the next header and goes on from there.
class ArchiveFile::Scanner {
 public:
  explicit Scanner(ArchiveFile& source) : source_(source), reader_(source), end_(source.size_) {}

  void run() {
    for (uint64_t offset = archive_header_size; offset < end_;) offset = step(offset);
    if (foreign_ > 0 && source_.entries_.empty()) {
      throw Damaged("{}: holds no pipelines; it looks like a Mesa disk cache, which also ends in .foz",
                    source_.path_.string());
    }
    if (foreign_ + unknown_ > 0) {
      source_.add_problem(fmt::format("ignored {} of unknown kind", counted(foreign_ + unknown_, "record")));
    }
    if (breaks_ > 0) {
      source_.add_problem(fmt::format("a wrong size or a corrupt header breaks the file in {}, first at byte {}",
                                      counted(breaks_, "place"), first_break_));
    }
  }

 private:
  static constexpr size_t window_size = 8192;

  // Takes the entry at `offset` and returns where to go on.
  uint64_t step(uint64_t offset) {
    const std::string_view bytes = window_at(offset);
    const bool whole = bytes.size() >= entry_header_size;
    const ParsedHeader parsed = whole ? parse_entry_header(bytes) : ParsedHeader{};
    if (parsed.meaning == ParsedHeader::Meaning::Garbage) {
      const uint64_t next = search(last_payload_, end_);
      if (whole || next != end_) {
        note_break(offset);
      } else {
        source_.add_problem(fmt::format("cut short inside the header of the entry at byte {}", offset));
      }
      return next;
    }

    // A size that is wrong by a little lands on digits that still look like a name.
    if (!has_known_storage(parsed.header)) {
      const uint64_t limit = offset + entry_header_size;
      if (const uint64_t next = search(last_payload_, limit); next != limit) {
        note_break(offset);
        return next;
      }
    }

    last_payload_ = offset + entry_header_size;
    const bool overruns = parsed.header.stored_size > end_ - last_payload_;
    const uint64_t next = overruns ? search(last_payload_, end_) : last_payload_ + parsed.header.stored_size;
    const bool is_cut = overruns && next == end_;
    if (is_cut) {
      source_.add_problem(fmt::format("cut short inside the payload of the entry at byte {}", offset));
    } else if (overruns) {
      note_break(offset);
    }
    foreign_ += parsed.meaning == ParsedHeader::Meaning::Foreign;
    unknown_ += parsed.meaning == ParsedHeader::Meaning::UnknownTag;
    if (parsed.meaning == ParsedHeader::Meaning::Entry)
      source_.entries_.push_back({parsed.header, last_payload_, is_cut});
    return next;
  }

  // The offset of the first header that starts from `offset` up to `limit`, or else `limit`.
  uint64_t search(uint64_t offset, uint64_t limit) {
    constexpr std::string_view tag_start = "00000000000000000000000";
    while (offset < limit) {
      const std::string_view bytes = window_at(offset);
      if (bytes.size() < entry_header_size) break;
      const size_t found = bytes.find(tag_start);
      if (found != 0) {
        offset += std::min(found, bytes.size() - tag_start.size());
        continue;
      }
      const auto [meaning, header] = parse_entry_header(bytes);
      if (meaning == ParsedHeader::Meaning::Entry && has_known_storage(header)) return offset;
      ++offset;
    }
    return limit;
  }

  // At least a header's worth of bytes, unless the file ends first.
  std::string_view window_at(uint64_t offset) {
    if (offset < window_start_ || offset + entry_header_size > window_start_ + window_.size()) {
      window_ = reader_.bytes_at(offset, window_size);
      window_start_ = offset;
    }
    return std::string_view(window_).substr(offset - window_start_);
  }

  void note_break(uint64_t offset) {
    if (breaks_++ == 0) first_break_ = offset;
  }

  ArchiveFile& source_;
  Reader reader_;
  uint64_t end_;
  std::string window_;
  uint64_t window_start_ = 0;
  uint64_t last_payload_ = archive_header_size;
  uint64_t foreign_ = 0;
  uint64_t unknown_ = 0;
  uint64_t breaks_ = 0;
  uint64_t first_break_ = 0;
};

ArchiveFile::ArchiveFile(const Path& path) : path_(path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  absolute_path_ = std::filesystem::absolute(path);

  if (std::filesystem::is_directory(status)) {
    list_folder();
  } else {
    stamp_ = stamp();
    std::string start(archive_header_size, '\0');
    const bool regular = std::filesystem::is_regular_file(status);
    FileDescriptor file = regular ? open_for_reading(path) : FileDescriptor();
    if (regular) start.resize(read_up_to(file.get(), start.data(), start.size(), path.string()));
    if (fossil::starts_as_zip(start)) {
      unzip();
      return;
    }
    if (!regular || start.starts_with(zstd_magic) || start.starts_with(zstd_skippable_magic)) {
      spool();
    } else {
      check_unchanged();
      check_start(start);
      size_ = std::filesystem::file_size(path);
      if (file.get() < fossil::descriptors_for_archives()) file_ = std::move(file);
    }
    Scanner(*this).run();
  }
}

Digest ArchiveFile::stamp() const {
  Digester digester;
  const auto add = [&](const Path& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    digester.add(status.st_ino).add(status.st_size).add(status.st_mtim.tv_sec).add(status.st_mtim.tv_nsec);
  };
  add(absolute_path_);
  for (const std::string& name : file_names_) add(absolute_path_ / name);
  return digester.finish();
}

void ArchiveFile::check_unchanged() const {
  if (stamp() != stamp_) fail_as_changed();
}

void ArchiveFile::fail_as_changed() const {
  throw Error("{} changed while it was being read; repeat the command once nothing writes to it", path_.string());
}

void ArchiveFile::check_start(std::string_view start) const {
  const std::string name = path_.string();
  if (start.empty()) throw Damaged("{}: the file is empty", name);
  if (start.starts_with("version https://")) throw Damaged("{}: this is a Git LFS pointer; run `git lfs pull`", name);
  if (fossil::starts_as_zip(start)) throw Damaged("{}: a zip file cannot be read from a pipe or through zstd", name);
  if (!archive_magic.starts_with(start.substr(0, archive_magic.size()))) {
    throw Damaged("{}: not a Fossilize archive", name);
  }
  if (start.size() < archive_header_size) throw Damaged("{}: cut short inside the file's header", name);
  const unsigned version = static_cast<uint8_t>(start[archive_magic.size()]);
  if (version < oldest_archive_version || version > newest_archive_version) {
    throw Damaged("{}: archive version {}, but only versions {} and {} can be read", name, version,
                  oldest_archive_version, newest_archive_version);
  }
}

void ArchiveFile::list_folder() {
  std::error_code error;
  for (std::filesystem::directory_iterator file(path_, error), end; !error && file != end; file.increment(error)) {
    std::string name = file->path().filename();
    if (key_of_file_name(name)) file_names_.push_back(std::move(name));
  }
  if (error) throw Error("cannot read {}: {}", path_.string(), error.message());
  if (file_names_.empty())
    throw Damaged("{}: one archive is wanted, and this folder is not one: it holds no TAG.HASH.json files",
                  path_.string());

  std::sort(file_names_.begin(), file_names_.end());
  stamp_ = stamp();
  for (size_t number = 0; number < file_names_.size(); ++number) {
    const uint64_t file_size = std::filesystem::file_size(path_ / file_names_[number], error);
    // Only a link that leads nowhere, or what is no file, is a fault of the archive.
    if (error && error != std::errc::no_such_file_or_directory && error != std::errc::is_a_directory &&
        error != std::errc::too_many_symbolic_link_levels && error != std::errc::not_supported) {
      throw Error("cannot read {}: {}", (path_ / file_names_[number]).string(), error.message());
    }
    if (error) add_problem(fmt::format("cannot read {}: {}", file_names_[number], error.message()));
    const auto size = static_cast<uint32_t>(error ? 0 : std::min<uint64_t>(file_size, UINT32_MAX));
    const EntryKey key = *key_of_file_name(file_names_[number]);
    entries_.push_back({{.hash = key.hash, .stored_size = size, .size = size, .tag = key.tag}, number, bool(error)});
  }
}

void ArchiveFile::spool() {
  spool_.emplace(path_);
  std::error_code is_pipe;
  const uint64_t stored_size = std::filesystem::file_size(path_, is_pipe);
  const uint64_t limit =
      is_pipe ? UINT64_MAX : std::max(archive_limits::inflated_bytes, stored_size * archive_limits::inflation_ratio);

  InputStream input(path_);
  std::string start;
  std::string buffer(size_t{1} << 18, '\0');
  const auto read_more = [&]() -> size_t {
    try {
      return input.read(buffer.data(), buffer.size());
    } catch (const Damaged& error) {
      if (size_ < archive_header_size) throw;
      problems_.emplace_back(error.what());
      return 0;
    }
  };
  while (const size_t size = read_more()) {
    start.append(buffer, 0, std::min(size, archive_header_size - start.size()));
    if (start.size() == archive_header_size) check_start(start);
    if (size_ + size > limit) {
      throw Damaged("{}: inflates to more than the limit of {} times its size; inflate it with zstd -d", path_.string(),
                    archive_limits::inflation_ratio);
    }
    spool_->append({buffer.data(), size});
    size_ += size;
  }
  check_start(start);
  spool_->seal();
}

void ArchiveFile::unzip() {
  is_zip_ = true;
  spool_.emplace(path_);
  const uint64_t unknown = fossil::read_zip(path_, [&](const fossil::ZippedEntry& entry) {
    const auto size = static_cast<uint32_t>(std::min<uint64_t>(entry.size, UINT32_MAX));
    entries_.push_back({.header = {.hash = entry.key.hash, .stored_size = size, .size = size, .tag = entry.key.tag},
                        .offset = size_,
                        .is_corrupt = !entry.payload});
    if (!entry.payload) return;
    spool_->append(*entry.payload);
    size_ += entry.payload->size();
  });
  spool_->seal();
  check_unchanged();
  if (unknown > 0) add_problem(fmt::format("ignored {} of unknown kind", counted(unknown, "record")));
}

void ArchiveFile::add_problem(std::string_view cause) {
  problems_.push_back(fmt::format("{}: {}", path_.string(), cause));
}

std::string ArchiveFile::Reader::bytes_at(uint64_t offset, size_t size) {
  size = std::min<uint64_t>(size, source_.size_ - offset);
  if (source_.spool_) return source_.spool_->read(offset, size);
  const bool is_kept = source_.file_.get() >= 0;
  if (!is_kept && file_.get() < 0) file_ = open_for_reading(source_.absolute_path_);
  std::string bytes = fossil::read_at(is_kept ? source_.file_ : file_, offset, size, source_.path_.native());
  if (bytes.size() != size) source_.fail_as_changed();
  return bytes;
}

std::string ArchiveFile::Reader::stored_bytes(const StoredEntry& entry) {
  if (entry.is_cut) throw Damaged("{}: cut short by the end of the file", name_of(entry.header.tag));
  if (source_.file_names_.empty() && !source_.is_zip_ && entry.header.stored_size > source_.size_ - entry.offset) {
    throw Damaged("{}: its header gives a wrong size", name_of(entry.header.tag));
  }
  check_sizes(entry.header);
  if (entry.is_corrupt) throw Damaged("{}: wrong CRC or corrupt data in the zip file", name_of(entry.header.tag));
  if (source_.file_names_.empty()) return bytes_at(entry.offset, entry.header.stored_size);
  std::string bytes = read_file(source_.absolute_path_ / source_.file_names_[entry.offset]);
  if (bytes.size() != entry.header.stored_size) source_.fail_as_changed();
  return bytes;
}

}  // namespace fossilstat
