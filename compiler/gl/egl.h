#pragma once

#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// EGL and OpenGL with no window, loaded at run time.
namespace fossilstat::gl {

// clang-format off
#define FOSSILSTAT_GL_FUNCTIONS(F) \
  F(glAttachShader) F(glBindProgramARB) F(glCompileShader) F(glCreateProgram) F(glCreateShader) \
  F(glDebugMessageCallback) F(glDebugMessageControl) F(glDeleteProgram) F(glDeleteProgramsARB) F(glDeleteShader) \
  F(glEnable) F(glGenProgramsARB) F(glGetError) F(glGetIntegerv) F(glGetProgramInfoLog) F(glGetProgramiv) \
  F(glGetShaderInfoLog) F(glGetShaderiv) F(glGetString) F(glGetStringi) F(glLinkProgram) F(glProgramParameteri) \
  F(glProgramStringARB) F(glShaderSource) \
  F(eglBindAPI) F(eglChooseConfig) F(eglCreateContext) F(eglGetError) F(eglGetPlatformDisplay) F(eglInitialize) \
  F(eglMakeCurrent)
// clang-format on

struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared
#define FOSSILSTAT_DECLARE(name) decltype(&::name) name = nullptr;
  FOSSILSTAT_GL_FUNCTIONS(FOSSILSTAT_DECLARE)
#undef FOSSILSTAT_DECLARE
};

enum class Profile : uint8_t { Compatibility, Core, Es };

// Versions are in hundredths.
struct Context {
  EGLContext handle = EGL_NO_CONTEXT;
  std::string renderer;
  std::string version;  // "4.6 (Core Profile) Mesa 26.2.6"
  uint32_t api_version = 0;
  uint32_t language_version = 0;
  std::set<std::string, std::less<>> extensions;
};

// It is never closed: the worker's end does that, and some drivers crash in their own teardown.
class Display {
 public:
  // Throws Error when there is no EGL, or that has no driver.
  Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;

  const Functions& functions() const { return call_; }
  // The name under which Mesa loaded the driver, such as "panfrost"; empty when it does not tell.
  std::string driver_name() const;

  // Makes that context current, and creates it if need be. Null when the driver has no such profile.
  const Context* use(Profile profile);

  // What the driver's compiler has said in any context since the last call.
  std::vector<std::string> take_messages() { return std::exchange(messages_, {}); }
  // Also prints each message after this mark, so that it can be placed among the rest of the driver's output.
  void echo_messages(const char* mark) { echo_mark_ = mark; }
  bool is_echoing() const { return echo_mark_ != nullptr; }

 private:
  EGLContext create_context(Profile profile) const;
  void make_current(Profile profile, EGLContext context);
  Context describe_current(Profile profile, EGLContext handle) const;
  void listen();

  PFNEGLGETPROCADDRESSPROC find_function_ = nullptr;
  Functions call_;
  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLConfig config_ = nullptr;
  std::array<std::optional<Context>, 3> contexts_;  // by Profile
  EGLContext current_ = EGL_NO_CONTEXT;
  std::vector<std::string> messages_;
  const char* echo_mark_ = nullptr;
};

}  // namespace fossilstat::gl
