#pragma once

#include <string>

#include "report/html/template.h"
#include "report/render.h"

namespace fossilstat::rendering {

// The affected shaders as JSON for page.js, in about `budget` bytes. When they do not all fit, those with the largest
// changes are kept.
std::string html_shader_data(const Comparison& comparison, size_t limit, size_t budget);

// Assembly diffs of the largest changes, or why there are none.
PageData assembly_data(const Comparison& comparison, const AssemblySource& source);

}  // namespace fossilstat::rendering
