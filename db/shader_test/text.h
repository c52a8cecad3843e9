#pragma once

#include <string>
#include <string_view>

#include "core/gl_program.h"

// The .shader_test format of shader-db: a [require] section, a section for each shader, and perhaps a [test] section.
namespace fossilstat {

// Throws Damaged, naming the line.
GlProgram parse_shader_test(std::string_view text);

// What parse_shader_test and shader-db's `run` both read as `program`. It starts with "[require]".
std::string format_shader_test(const GlProgram& program);

}  // namespace fossilstat
