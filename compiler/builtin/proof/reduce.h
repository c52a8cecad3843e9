#pragma once

#include <functional>
#include <string>

namespace fossilstat::builtin::proof {

// Shrinks GLSL that has one statement a line, for as long as `still_fails` holds: it drops lines and blocks, unwraps
// blocks, and replaces terms by their parts. A line that ends in "// keep" is left as it is.
std::string reduce(const std::string& text, const std::function<bool(const std::string&)>& still_fails);

// A failure's message without its places and numbers, which stays the same while the shader shrinks.
std::string symptom_of(std::string_view message);

}  // namespace fossilstat::builtin::proof
