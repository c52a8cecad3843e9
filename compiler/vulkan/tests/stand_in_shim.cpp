#include <dlfcn.h>
#include <sys/types.h>

#include <cstdlib>

namespace {

// Like Mesa's drm shims, it starts on the first call that it wraps, allocates as it does, and cannot serve a call
// that comes meanwhile.
template <class Function>
Function* wrapped(const char* name) {
  enum class State : char { Fresh, Starting, Ready };
  static volatile State state = State::Fresh;
  if (state == State::Starting) std::abort();
  if (state == State::Fresh) {
    state = State::Starting;
    void* volatile block = std::malloc(64);
    std::free(block);
    state = State::Ready;
  }
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

void* wrapped_mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) __asm__("mmap");
void* wrapped_mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  return wrapped<decltype(wrapped_mmap)>("mmap")(address, size, protection, flags, file, offset);
}

ssize_t wrapped_readlink(const char* path, char* target, size_t size) __asm__("readlink");
ssize_t wrapped_readlink(const char* path, char* target, size_t size) {
  return wrapped<decltype(wrapped_readlink)>("readlink")(path, target, size);
}
