#include "replay/hooks.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/error.h"

namespace fossilstat {
namespace {

// A hook may be called while an allocator starts, so it allocates nothing. It has no argument to carry state in either.
struct Ledger {
  std::mutex lock;
  std::array<char, 256 << 10> text{};  // for each access its kind, its name and a zero
  size_t size = 0;
  bool overflowed = false;
  std::atomic<unsigned long long> libraries_added = 0;
};
constinit Ledger ledger;
constinit thread_local bool is_unobserved = false;

void note(Access::Kind kind, std::string_view name) {
  if (is_unobserved) return;
  const std::scoped_lock locked(ledger.lock);
  for (size_t at = 0; at < ledger.size;) {
    const std::string_view entry = &ledger.text[at];
    if (entry[0] == static_cast<char>(kind) && entry.substr(1) == name) return;
    at += entry.size() + 1;
  }
  ledger.overflowed |= ledger.size + name.size() + 2 > ledger.text.size();
  if (ledger.overflowed) return;
  ledger.text[ledger.size++] = static_cast<char>(kind);
  ledger.size += name.copy(&ledger.text[ledger.size], name.size());
  ledger.text[ledger.size++] = '\0';
}

// Whether the file is at or below the place, however its path was made absolute or its name extended.
bool is_named_by(std::string_view path, std::string_view place) {
  if (place.empty() || path.starts_with(place)) return !place.empty();
  return path.ends_with(place) && path[path.size() - place.size() - 1] == '/';
}

void note_opening(const char* path, bool writes) {
  if (is_unobserved) return;
  for (char** entry = environ; path != nullptr && entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    for (size_t end = equals; end < text.size();) {
      const size_t start = end + 1;
      end = std::min(text.find_first_of(place_separators, start), text.size());
      if (is_named_by(path, text.substr(start, end - start)))
        note(writes ? Access::Kind::Written : Access::Kind::Read, text.substr(0, equals));
    }
  }
}

bool opens_for_writing(int flags) { return (flags & O_ACCMODE) == O_WRONLY || (flags & (O_TRUNC | O_APPEND)) != 0; }

void note_libraries() {
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* is_first) {
    const bool first = std::exchange(*static_cast<bool*>(is_first), false);
    if (first && ledger.libraries_added.exchange(object->dlpi_adds) == object->dlpi_adds) return 1;
    note(Access::Kind::Library, object->dlpi_name);
    return 0;
  };
  bool is_first = true;
  dl_iterate_phdr(visit, &is_first);
}

// The definition that ours hides.
template <class Function>
Function* next_definition(std::atomic<void*>& known, const char* symbol) {
  if (known == nullptr) known = dlsym(RTLD_NEXT, symbol);
  return reinterpret_cast<Function*>(known.load());
}

char* get_variable(std::atomic<void*>& next, const char* symbol, const char* name) {
  constexpr std::string_view allocator_entry = "MALLOC_CONF=";
  if (name != allocator_entry.substr(0, allocator_entry.size() - 1)) {
    note(Access::Kind::Variable, name);
    return next_definition<char*(const char*)>(next, symbol)(name);
  }
  // jemalloc asks for this while it starts, and dlsym may allocate.
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(allocator_entry)) return *entry + allocator_entry.size();
  }
  return nullptr;
}

int open_file(std::atomic<void*>& next, const char* symbol, const char* path, int flags, mode_t mode) {
  note_opening(path, opens_for_writing(flags));
  return next_definition<int(const char*, int, ...)>(next, symbol)(path, flags, mode);
}

int open_below(std::atomic<void*>& next, const char* symbol, int folder, const char* path, int flags, mode_t mode) {
  note_opening(path, opens_for_writing(flags));
  return next_definition<int(int, const char*, int, ...)>(next, symbol)(folder, path, flags, mode);
}

FILE* open_stream(std::atomic<void*>& next, const char* symbol, const char* path, const char* mode) {
  note_opening(path, mode[0] == 'w' || (mode[0] == 'a' && std::strchr(mode, '+') == nullptr));
  return next_definition<FILE*(const char*, const char*)>(next, symbol)(path, mode);
}

int close_library(std::atomic<void*>& next, const char* symbol, void* library) {
  note_libraries();
  return next_definition<int(void*)>(next, symbol)(library);
}

}  // namespace

// meson.build exports each of these.
#define HOOK(symbol, handler, parameters, ...)                                                       \
  constinit std::atomic<void*> next_##symbol = nullptr;                                              \
  auto hook_##symbol parameters->decltype(handler(next_##symbol, "", __VA_ARGS__)) __asm__(#symbol); \
  auto hook_##symbol parameters->decltype(handler(next_##symbol, "", __VA_ARGS__)) {                 \
    return handler(next_##symbol, #symbol, __VA_ARGS__);                                             \
  }
HOOK(getenv, get_variable, (const char* name), name)
HOOK(secure_getenv, get_variable, (const char* name), name)
HOOK(open, open_file, (const char* path, int flags, mode_t mode), path, flags, mode)
HOOK(open64, open_file, (const char* path, int flags, mode_t mode), path, flags, mode)
HOOK(openat, open_below, (int folder, const char* path, int flags, mode_t mode), folder, path, flags, mode)
HOOK(openat64, open_below, (int folder, const char* path, int flags, mode_t mode), folder, path, flags, mode)
HOOK(fopen, open_stream, (const char* path, const char* mode), path, mode)
HOOK(fopen64, open_stream, (const char* path, const char* mode), path, mode)
HOOK(dlclose, close_library, (void* library), library)
#undef HOOK

Unobserved::Unobserved() { is_unobserved = true; }
Unobserved::~Unobserved() { is_unobserved = false; }

void check_hooks() {
  if (dlsym(RTLD_DEFAULT, "getenv") == reinterpret_cast<void*>(hook_getenv)) return;
  throw Error("this program does not export getenv, so it cannot see what a compiler reads; check its linker flags");
}

std::vector<Access> take_accesses() {
  note_libraries();
  const Unobserved allocating;
  const std::scoped_lock locked(ledger.lock);
  if (ledger.overflowed) throw Error("the compiler asked for more variables than can be noted");
  std::vector<Access> accesses;
  for (size_t at = 0; at < ledger.size; at += accesses.back().name.size() + 2) {
    accesses.push_back({static_cast<Access::Kind>(ledger.text[at]), &ledger.text[at + 1]});
  }
  ledger.size = 0;
  return accesses;
}

}  // namespace fossilstat
