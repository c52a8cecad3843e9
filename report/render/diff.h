#pragma once

#include "report/assembly_diff.h"
#include "report/render/text.h"

namespace fossilstat::rendering {

Tint edit_tint(Edit edit);

// A unified diff or two columns. Empty when every line is kept.
std::string diff_text(const Both<std::string>& names, std::span<const DiffLine> lines, const DiffStyle& style);

}  // namespace fossilstat::rendering
