#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/comparison.h"

namespace fossilstat {

enum class Edit : uint8_t { Kept, Removed, Added };

constexpr char edit_mark(Edit edit) { return " -+"[static_cast<size_t>(edit)]; }

struct DiffLine {
  Edit edit = Edit::Kept;
  Both<std::string> text;  // empty on the side that lacks the line
  Both<size_t> number;     // from 1; on the side that lacks it, that of the next line
};

// A line of a listing without its address, and with '#' for the numbers of its values, registers and labels.
std::string without_numbering(std::string_view line);

std::string with_spaces_for_tabs(std::string_view line);

// A shortest way from one sequence to the other. Within a change, removals come first.
std::vector<Edit> edits_between(const Both<std::vector<uint64_t>>& keys);

// Every line of both texts, without the encodings that disassemblers append.
std::vector<DiffLine> diff_assembly(std::string_view before, std::string_view after, bool ignore_numbering);

// The changes, each with up to `context` lines around it.
std::vector<std::span<const DiffLine>> hunks_of(std::span<const DiffLine> lines, size_t context);

// Lines paired for two columns. Either may be null.
std::vector<Both<const DiffLine*>> side_by_side(std::span<const DiffLine> hunk);

// "@@ -10,7 +10,8 @@"
std::string hunk_header(std::span<const DiffLine> hunk);

}  // namespace fossilstat
