#include "db/fossil/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "core/error.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/spool.h"

namespace fossilstat::fossil {
namespace {

constexpr std::string_view member_magic = "PK\3\4";
constexpr size_t member_name_size = 40;

ParsedHeader parse_member_name(std::string name) {
  if (name.size() != member_name_size) return {};
  name.resize(entry_header_size);
  return parse_entry_header(name);
}

class ZipFile {
 public:
  explicit ZipFile(const Path& path) : name_(path.string()), zip_(nullptr, unzClose) {
    // This also says why a file cannot be opened, which minizip does not.
    const bool has_members = read_at(open_for_reading(path), 0, 4, name_) == member_magic;
    errno = 0;
    zip_.reset(unzOpen64(path.c_str()));
    unz_global_info64 totals{};
    if (!zip_ || unzGetGlobalInfo64(zip_.get(), &totals) != UNZ_OK) refuse_directory();
    members_ = totals.number_entry;
    if (has_members && members_ == 0) refuse_directory();
  }

  // Until `visit` returns false.
  void walk(const std::function<bool(const ParsedHeader&, const unz_file_info64&)>& visit) {
    for (uint64_t member = 0; member < members_; ++member) {
      errno = 0;
      unz_file_info64 info{};
      std::string name(member_name_size, '\0');
      if ((member == 0 ? unzGoToFirstFile(zip_.get()) : unzGoToNextFile(zip_.get())) != UNZ_OK ||
          unzGetCurrentFileInfo64(zip_.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK) {
        refuse_directory();
      }
      if (!visit(info.size_filename == member_name_size ? parse_member_name(name) : ParsedHeader{}, info)) return;
    }
  }

  // Of the member being visited. No more is inflated than the size that it claims.
  std::optional<std::string> payload(uint64_t size) {
    if (size > archive_limits::entry_bytes) return std::nullopt;
    errno = 0;
    std::string bytes(size, '\0');
    const bool is_whole = unzOpenCurrentFile(zip_.get()) == UNZ_OK &&
                          unzReadCurrentFile(zip_.get(), bytes.data(), size) == static_cast<int>(size);
    if (unzCloseCurrentFile(zip_.get()) == UNZ_OK && is_whole) return bytes;
    blame_machine();
    return std::nullopt;
  }

 private:
  // minizip has one code for a read that fails and for one that a corrupt offset sends past the end.
  void blame_machine() const {
    if (errno != 0 && errno != EINVAL && errno != EOVERFLOW) throw_system_error("cannot read " + name_);
  }

  [[noreturn]] void refuse_directory() const {
    blame_machine();
    throw Damaged("{}: the zip file is cut short, or its directory is corrupt", name_);
  }

  std::string name_;
  std::unique_ptr<void, int (*)(unzFile)> zip_;
  uint64_t members_ = 0;
};

void check_zip_directory(ZipFile& zip, const Path& path) {
  const uint64_t file_size = std::filesystem::file_size(path);
  uint64_t stored_room = file_size;
  uint64_t inflated_room = std::max(archive_limits::inflated_bytes, file_size * archive_limits::zip_inflation_ratio);
  bool any = false;
  zip.walk([&](const ParsedHeader& name, const unz_file_info64& info) {
    if (name.meaning != ParsedHeader::Meaning::Entry) return true;
    constexpr unsigned encrypted = 1;
    if ((info.flag & encrypted) != 0) throw Damaged("{}: the zip file is encrypted", path.string());
    if (info.compression_method != 0 && info.compression_method != Z_DEFLATED) {
      throw Damaged("{}: compressed by zip's method {}, but only deflate can be read", path.string(),
                    info.compression_method);
    }
    if (info.uncompressed_size > inflated_room) {
      throw Damaged("{}: inflates to more than the limit of {} times its size; convert it with fossilize-convert-db",
                    path.string(), archive_limits::zip_inflation_ratio);
    }
    if (info.compressed_size > stored_room) throw Damaged("{}: the members of the zip file overlap", path.string());
    inflated_room -= info.uncompressed_size;
    stored_room -= info.compressed_size;
    return any = true;
  });
  if (!any) throw Damaged("{}: not a Fossilize archive; if this zip file holds .foz files, unpack it", path.string());
}

}  // namespace

bool starts_as_zip(std::string_view start) { return start.starts_with(member_magic) || start.starts_with("PK\5\6"); }

bool is_zipped_capture(const Path& path) {
  // The directory is at the end, so a file that was cut is known only by the header of its first member.
  constexpr size_t name_offset = 30;
  const std::string start = read_at(open_for_reading(path), 0, name_offset + member_name_size, path.native());
  if (!starts_as_zip(start) || start.size() < name_offset) return false;
  bool found = parse_member_name(start.substr(name_offset)).meaning == ParsedHeader::Meaning::Entry &&
               start[name_offset - 4] == member_name_size;
  if (found) return true;
  try {
    ZipFile(path).walk([&](const ParsedHeader& name, const unz_file_info64&) {
      found = name.meaning == ParsedHeader::Meaning::Entry;
      return !found;
    });
  } catch (const Damaged&) {
    return false;
  }
  return found;
}

uint64_t read_zip(const Path& path, const std::function<void(const ZippedEntry&)>& take) {
  ZipFile zip(path);
  check_zip_directory(zip, path);
  uint64_t unknown = 0;
  zip.walk([&](const ParsedHeader& name, const unz_file_info64& info) {
    unknown += name.meaning == ParsedHeader::Meaning::UnknownTag;
    if (name.meaning == ParsedHeader::Meaning::Entry) {
      take({name.header.key(), info.uncompressed_size, zip.payload(info.uncompressed_size)});
    }
    return true;
  });
  return unknown;
}

}  // namespace fossilstat::fossil
