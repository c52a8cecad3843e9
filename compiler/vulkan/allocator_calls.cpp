// Mesa's drm shims wrap mmap and readlink, and allocate when the first such call starts them. jemalloc makes both calls
// while the first allocation starts it. Whichever starts first, the process then hangs or crashes before main. The
// program's own symbols come before those of preloaded libraries, so these keep jemalloc's calls away from a shim.
// They are the price of jemalloc, without which a builtin replay takes a sixth longer.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <string_view>

namespace fossilstat::vulkan {

void* map_memory(void* address, size_t size, int protection, int flags, int file, off_t offset) __asm__("mmap");
ssize_t read_link(const char* path, char* target, size_t size) __asm__("readlink");

void* map_memory(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  if ((flags & MAP_ANONYMOUS) != 0) {
    return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
  }
  const auto next = reinterpret_cast<decltype(&map_memory)>(dlsym(RTLD_NEXT, "mmap"));
  return next(address, size, protection, flags, file, offset);
}

ssize_t read_link(const char* path, char* target, size_t size) {
  if (std::string_view(path).ends_with("malloc.conf")) return syscall(SYS_readlinkat, AT_FDCWD, path, target, size);
  return reinterpret_cast<decltype(&read_link)>(dlsym(RTLD_NEXT, "readlink"))(path, target, size);
}

}  // namespace fossilstat::vulkan
