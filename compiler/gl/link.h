#pragma once

#include <unordered_map>
#include <unordered_set>

#include "compiler/gl/egl.h"
#include "core/digest.h"
#include "core/gl_program.h"
#include "core/outcome.h"

namespace fossilstat::gl {

// Makes current the context that `run` gives the program. Throws Unsupported when that lacks what the program requires.
void use_context_for(Display& display, const GlProgram& program);

class Linker {
 public:
  explicit Linker(const Functions& call) : call_(call) {}

  // In that context. The outcome has no shaders, as those are in the driver's messages. A failed one has its log.
  Outcome link(const GlProgram& program);

 private:
  Outcome link_glsl(const GlProgram& program, GLuint linked);
  Outcome attach(const GlShader& shader, Profile profile, GLuint linked);

  const Functions& call_;
  // Many programs have the same vertex shader. As in an application, one that recurs is parsed once, and each link
  // optimises and compiles its own copy.
  std::unordered_set<Digest, DigestHash> seen_;
  std::unordered_map<Digest, GLuint, DigestHash> recurring_;
};

}  // namespace fossilstat::gl
