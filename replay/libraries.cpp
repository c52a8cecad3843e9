#include "replay/libraries.h"

#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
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

 private:
  void* address_ = nullptr;
  size_t size_ = 0;
};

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

bool holds_text(const LoadedLibrary& library, std::string_view text) {
  const MappedLibrary file(library.path);
  return memmem(file.bytes().data(), file.bytes().size(), text.data(), text.size()) != nullptr;
}

}  // namespace fossilstat
