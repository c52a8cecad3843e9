#pragma once

#include "core/compiler_table.h"
#include "core/process.h"

namespace fossilstat::gl {

// What a driver says of itself.
struct Renderer {
  std::string name;     // GL_RENDERER
  std::string version;  // GL_VERSION
  std::string driver;   // as EGL names it
};

// Throws Error when it is not the driver and GPU that the settings ask for. Mesa falls back to another in silence.
CompilerInfo identify(const Renderer& renderer, const CompilerSettings& settings, const Environment& environment);

}  // namespace fossilstat::gl
