#include "replay/libraries.h"

#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>
#include <span>

#include "core/digest.h"
#include "core/error.h"

namespace fossilstat {
namespace {

std::string build_id_in(const dl_phdr_info& object) {
  for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const size_t alignment = std::max<size_t>(segment.p_align, 4);
    const auto aligned = [&](size_t size) { return (size + alignment - 1) / alignment * alignment; };
    std::string_view notes(reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr), segment.p_memsz);
    ElfW(Nhdr) note{};
    while (notes.size() >= sizeof note) {
      std::memcpy(&note, notes.data(), sizeof note);
      const size_t start = aligned(sizeof note + note.n_namesz);
      if (start + note.n_descsz > notes.size()) break;
      if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU")) {
        return std::string(notes.substr(start, note.n_descsz));
      }
      notes.remove_prefix(std::min(notes.size(), aligned(start + note.n_descsz)));
    }
  }
  return "";
}

class MappedLibrary {
 public:
  explicit MappedLibrary(const Path& path) {
    const FileDescriptor file = open_for_reading(path);
    size_ = lseek(file.get(), 0, SEEK_END);
    address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address_ == MAP_FAILED) throw_system_error(path.native());
  }
  MappedLibrary(const MappedLibrary&) = delete;
  MappedLibrary& operator=(const MappedLibrary&) = delete;
  ~MappedLibrary() { munmap(address_, size_); }

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

  // Linkers differ: mold keeps strings in a section of their own, named like the other constants with a suffix.
  // It is the whole file when there are no such sections, which errs towards finding too much.
  std::vector<std::string_view> constants() const {
    const auto header = read<ElfW(Ehdr)>(0);
    const auto section_at = [&](size_t index) { return read<ElfW(Shdr)>(header.e_shoff + index * header.e_shentsize); };
    const std::string_view names = content(section_at(header.e_shstrndx));
    std::vector<std::string_view> sections;
    for (size_t i = 0; i < header.e_shnum; ++i) {
      const ElfW(Shdr) section = section_at(i);
      if (section.sh_name < names.size() && names.substr(section.sh_name).starts_with(".rodata")) {
        sections.push_back(content(section));
      }
    }
    return sections.empty() ? std::vector{bytes()} : sections;
  }

 private:
  template <class T>
  T read(size_t offset) const {
    T value{};
    if (offset <= size_ && sizeof value <= size_ - offset) std::memcpy(&value, bytes().data() + offset, sizeof value);
    return value;
  }
  std::string_view content(const ElfW(Shdr) & section) const {
    return bytes().substr(std::min<size_t>(section.sh_offset, size_), section.sh_size);
  }

  void* address_ = nullptr;
  size_t size_ = 0;
};

// Of the last three characters of a word and its terminator.
uint16_t ending_hash(const char* ending) {
  uint32_t bytes = 0;
  std::memcpy(&bytes, ending, sizeof bytes);
  return static_cast<uint16_t>(bytes * 0x9e3779b1U >> 16);
}

}  // namespace

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  const auto note = [](dl_phdr_info* object, size_t /*size*/, void* context) {
    auto& found = *static_cast<std::vector<LoadedLibrary>*>(context);
    const Path path = object->dlpi_name;
    if (found.empty()) {
      found.push_back({"program", "/proc/self/exe", build_id_in(*object)});
    } else if (path.has_parent_path()) {  // the kernel's own has no file
      found.push_back({path.filename(), path, build_id_in(*object)});
    }
    return 0;
  };
  dl_iterate_phdr(note, &libraries);
  return libraries;
}

std::string fingerprint(const LoadedLibrary& library) {
  // Content also catches a file that was patched in place. For LLVM and its like, reading it all would cost more
  // than the rest of a cached run.
  constexpr size_t largest_read = 20 << 20;
  const MappedLibrary file(library.path);
  Digester digester;
  digester.add(library.build_id).add(file.bytes().size());
  if (library.build_id.empty() || file.bytes().size() <= largest_read) digester.add(file.bytes());
  return digester.finish().hex().substr(0, 24);
}

std::set<std::string> words_in(const LoadedLibrary& library, const std::vector<std::string>& words) {
  std::set<std::string> found;
  const MappedLibrary file(library.path);
  std::vector<uint8_t> is_ending(1 << 16);
  for (const std::string& word : words) is_ending[ending_hash(word.c_str() + word.size() - 3)] = 1;

  for (const std::string_view constants : file.constants()) {
    for (size_t end = 3; end < constants.size(); ++end) {
      if (is_ending[ending_hash(constants.data() + end - 3)] == 0 || constants[end] != '\0') [[likely]]
        continue;
      for (const std::string& word : words) {
        if (constants.substr(0, end).ends_with(word)) found.insert(word);
      }
    }
  }
  return found;
}

}  // namespace fossilstat
