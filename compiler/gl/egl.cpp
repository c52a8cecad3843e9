#include "compiler/gl/egl.h"

#include <EGL/eglext.h>
#include <dlfcn.h>

#include <cstdio>

#include "core/error.h"
#include "core/gl_program.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

constexpr std::string_view how_to_get_mesa =
    "Install Mesa's EGL (libegl1, libegl-mesa0 and libgl1-mesa-dri on Debian), or name a build's libraries with --icd";

std::string text_of(const GLubyte* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

// "OpenGL ES GLSL ES 3.20" and "4.60" alike.
uint32_t version_in(std::string_view text) {
  return leading_gl_version(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
}

EGLenum api_of(Profile profile) { return profile == Profile::Es ? EGL_OPENGL_ES_API : EGL_OPENGL_API; }

}  // namespace

Display::Display() {
  // In the global scope, as if it were linked, so that a preloaded library can stand in between.
  if (dlopen("libEGL.so.1", RTLD_LAZY | RTLD_GLOBAL) == nullptr)
    throw Error("cannot load EGL: {}. {}", dlerror(), how_to_get_mesa);
  find_function_ = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(RTLD_DEFAULT, "eglGetProcAddress"));
  const auto find = [&](const char* name) {
    const auto function = find_function_ != nullptr ? find_function_(name) : nullptr;
    if (function == nullptr) throw Error("EGL lacks {}. {}", name, how_to_get_mesa);
    return function;
  };
#define FOSSILSTAT_LOAD(name) call_.name = reinterpret_cast<decltype(call_.name)>(find(#name));
  FOSSILSTAT_GL_FUNCTIONS(FOSSILSTAT_LOAD)
#undef FOSSILSTAT_LOAD

  display_ = call_.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  if (display_ == EGL_NO_DISPLAY) {
    // libglvnd passes over a library that does not load, in silence.
    const char* cause = dlopen("libEGL_mesa.so.0", RTLD_LAZY) == nullptr ? dlerror() : "it has no surfaceless platform";
    throw Error("cannot use Mesa's EGL: {}. {}", cause, how_to_get_mesa);
  }
  if (call_.eglInitialize(display_, nullptr, nullptr) == EGL_FALSE)
    throw Error("EGL offers no device (error {:#x})", call_.eglGetError());
  const EGLint wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  EGLint count = 0;
  if (call_.eglChooseConfig(display_, wanted, &config_, 1, &count) == EGL_FALSE || count == 0)
    config_ = EGL_NO_CONFIG_KHR;
}

std::string Display::driver_name() const {
  const auto ask = reinterpret_cast<PFNEGLGETDISPLAYDRIVERNAMEPROC>(find_function_("eglGetDisplayDriverName"));
  const char* name = ask != nullptr ? ask(display_) : nullptr;
  return name != nullptr ? name : "";
}

// Mesa gives the highest version that is compatible with the one asked for.
EGLContext Display::create_context(Profile profile) const {
  const auto create = [&](EGLint major, EGLint minor) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor, EGL_NONE};
    return call_.eglCreateContext(display_, config_, EGL_NO_CONTEXT, version);
  };
  if (call_.eglBindAPI(api_of(profile)) == EGL_FALSE) return EGL_NO_CONTEXT;
  if (profile != Profile::Core) return create(profile == Profile::Es ? 2 : 1, 0);
  // From 3.2 on, the profile is core unless another is asked for.
  EGLContext context = create(3, 2);
  return context != EGL_NO_CONTEXT ? context : create(3, 1);
}

void Display::make_current(Profile profile, EGLContext context) {
  if (std::exchange(current_, context) == context) return;
  call_.eglBindAPI(api_of(profile));
  if (call_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_FALSE)
    throw Error("EGL cannot make a context current (error {:#x})", call_.eglGetError());
}

Context Display::describe_current(Profile profile, EGLContext handle) const {
  Context context{handle, text_of(call_.glGetString(GL_RENDERER)), text_of(call_.glGetString(GL_VERSION))};
  context.api_version = version_in(context.version);
  context.language_version = version_in(text_of(call_.glGetString(GL_SHADING_LANGUAGE_VERSION)));
  if (profile == Profile::Core) {
    GLint count = 0;
    call_.glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; ++i) context.extensions.insert(text_of(call_.glGetStringi(GL_EXTENSIONS, i)));
  } else {
    const std::string all = text_of(call_.glGetString(GL_EXTENSIONS));
    for (const std::string_view name : split(all, ' ')) context.extensions.emplace(name);
  }
  if (!context.extensions.contains("GL_KHR_debug"))
    throw Error("{} reports no statistics, as it lacks GL_KHR_debug", context.renderer);
  return context;
}

void Display::listen() {
  const auto hear = [](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* message, const void* listener) {
    Display& display = *static_cast<Display*>(const_cast<void*>(listener));
    display.messages_.emplace_back(message);
    if (display.echo_mark_ == nullptr) return;
    std::printf("%s%s\n", display.echo_mark_, std::string(trim(message)).c_str());
    std::fflush(stdout);
  };
  call_.glEnable(GL_DEBUG_OUTPUT);
  // Drivers then compile within the call that links, on this thread.
  call_.glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  call_.glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
  call_.glDebugMessageControl(GL_DEBUG_SOURCE_SHADER_COMPILER, GL_DEBUG_TYPE_OTHER, GL_DEBUG_SEVERITY_NOTIFICATION, 0,
                              nullptr, GL_TRUE);
  call_.glDebugMessageCallback(hear, this);
}

const Context* Display::use(Profile profile) {
  std::optional<Context>& context = contexts_[static_cast<size_t>(profile)];
  if (!context) {
    EGLContext handle = create_context(profile);
    context.emplace();
    if (handle == EGL_NO_CONTEXT) {
      // Any other cause is the machine's, and must not be stored as a fact about the driver.
      if (call_.eglGetError() == EGL_BAD_ALLOC) throw Error("EGL has no memory for a context");
      return nullptr;
    }
    make_current(profile, handle);
    context = describe_current(profile, handle);
    listen();
  }
  if (context->handle == EGL_NO_CONTEXT) return nullptr;
  make_current(profile, context->handle);
  return &*context;
}

}  // namespace fossilstat::gl
