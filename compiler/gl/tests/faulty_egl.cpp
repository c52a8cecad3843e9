// Preloaded, it makes the driver crash on a shader that says CRASH, and hang on one that says HANG. With $RENDERER, it
// renames the driver.

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

void* real(const char* name) {
  return reinterpret_cast<void* (*)(const char*)>(dlsym(RTLD_NEXT, "eglGetProcAddress"))(name);
}

void shader_source(unsigned shader, int count, const char* const* texts, const int* lengths) {
  if (std::strstr(texts[0], "CRASH") != nullptr) {
    std::puts("the driver's last words");
    std::raise(SIGKILL);
  }
  if (std::strstr(texts[0], "HANG") != nullptr) pause();
  reinterpret_cast<decltype(&shader_source)>(real("glShaderSource"))(shader, count, texts, lengths);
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
