#pragma once

#include "compiler/builtin/proof/scene.h"

namespace fossilstat::builtin::proof {

// Adds the resources, vertex attributes and colour attachments that a module of glslang's declares, with no contents,
// and sizes the dispatch.
void declare(const Shader& shader, Scene& scene);

}  // namespace fossilstat::builtin::proof
