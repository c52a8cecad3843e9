#pragma once

#include <span>
#include <string>

#include "report/explain/explanation.h"
#include "report/render.h"

namespace fossilstat {

// `command` is what to type before a shader's name to have that shader explained.
std::string render_explanation(const Comparison& comparison, const Explanation& explanation, std::string_view command,
                               bool colour);
std::string render_explanation_json(const Comparison& comparison, const Explanation& explanation);

// The statistics that changed, the listing's name and its diff.
std::string render_first_difference(const Comparison& comparison, const Shader& shader,
                                    const FirstDifference& difference, const DiffStyle& style);
std::string render_first_differences_json(const Comparison& comparison, std::span<const Shader* const> shaders,
                                          std::span<const FirstDifference> differences, size_t context);

}  // namespace fossilstat
