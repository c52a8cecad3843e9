#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/comparison.h"

namespace fossilstat {

enum class Edit : uint8_t { Kept, Removed, Added };

struct DiffLine {
  Edit edit = Edit::Kept;
  Both<std::string> text;  // empty on the side that lacks the line
  Both<size_t> number;     // from 1; on the side that lacks it, that of the next line
};

// A line of assembly with its register numbers, labels and addresses replaced by '#'.
std::string without_numbering(std::string_view line);

// Every line of both texts, without the encodings that disassemblers append. Within a change, removals come first.
std::vector<DiffLine> diff_assembly(std::string_view before, std::string_view after, bool ignore_numbering);

// The changes, each with up to `context` lines around it.
std::vector<std::span<const DiffLine>> hunks_of(std::span<const DiffLine> lines, size_t context);

// Lines paired for two columns. Either may be null.
std::vector<Both<const DiffLine*>> side_by_side(std::span<const DiffLine> hunk);

// "@@ -10,7 +10,8 @@"
std::string hunk_header(std::span<const DiffLine> hunk);

}  // namespace fossilstat
