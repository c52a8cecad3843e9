// Preloaded, it makes the driver crash on a shader that says CRASH, and hang on one that says HANG. With $RENDERER, it
// renames the driver. A copy of it that ends in WORSE is a worse driver: it compiles what follows "//WORSE".
// For a shader that says IOCTL, it complains as a shim does.

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>

namespace {

void* real(const char* name) {
  return reinterpret_cast<void* (*)(const char*)>(dlsym(RTLD_NEXT, "eglGetProcAddress"))(name);
}

bool is_worse() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(is_worse), &self);
  std::ifstream file(self.dli_fname);
  file.seekg(-5, std::ios::end);
  return std::string(std::istreambuf_iterator(file), {}) == "WORSE";
}

void shader_source(unsigned shader, int count, const char* const* texts, const int* lengths) {
  if (std::strstr(texts[0], "CRASH") != nullptr) {
    std::puts("the driver's last words");
    std::raise(SIGKILL);
  }
  if (std::strstr(texts[0], "IOCTL") != nullptr) std::fputs("DRM_SHIM: unhandled driver DRM ioctl 1 (0x1)\n", stderr);
  if (std::strstr(texts[0], "HANG") != nullptr) pause();
  std::string text = texts[0];
  if (const size_t at = text.find("//WORSE"); at != std::string::npos && is_worse()) text.erase(at, 7);
  const char* changed = text.c_str();
  reinterpret_cast<decltype(&shader_source)>(real("glShaderSource"))(shader, count, &changed, lengths);
}

const char* get_string(unsigned name) {
  constexpr unsigned renderer = 0x1f01;
  const char* other = name == renderer ? std::getenv("RENDERER") : nullptr;
  return other != nullptr ? other : reinterpret_cast<decltype(&get_string)>(real("glGetString"))(name);
}

}  // namespace

extern "C" void* eglGetProcAddress(const char* name) {
  if (std::strcmp(name, "glShaderSource") == 0) return reinterpret_cast<void*>(shader_source);
  if (std::strcmp(name, "glGetString") == 0) return reinterpret_cast<void*>(get_string);
  return real(name);
}
