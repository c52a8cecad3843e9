# Only the headers: a worker loads EGL when it needs it.
cpp.has_header('EGL/egl.h', required: true)
cpp.has_header('GL/gl.h', required: true)

gl_sources = files('egl.cpp', 'environment.cpp', 'gl.cpp', 'identity.cpp', 'link.cpp', 'listings.cpp')
gl_deps = [driver_dep, vulkan_compiler_dep]
gl_compiler_dep = declare_dependency(
  link_with: static_library(
    'gl-compiler',
    gl_sources,
    cpp_args: ['-DEGL_NO_X11', '-DGL_GLEXT_PROTOTYPES'],
    implicit_include_directories: false,  # or link.h would hide the system's
    dependencies: gl_deps,
  ),
  dependencies: gl_deps,
)
