#pragma once

#include <string>
#include <string_view>

// A worker's standard output and error are one file in memory, which it empties before each pipeline. Of a long
// output, the start and the end are kept.
namespace fossilstat {

inline constexpr size_t kept_output = 1 << 20;    // of one pipeline
inline constexpr size_t shown_output = 64 << 20;  // of one pipeline, by --verbose

inline size_t output_limit(bool verbose) { return verbose ? shown_output : kept_output; }

// Reads the file for fit_output. What is cut from a secret cannot be recognised and hidden, so this leaves a margin
// around the cut that is longer than any variable.
std::string read_output(int descriptor, size_t limit);
// Once secrets are hidden: drops those margins, and whatever else is over the limit.
std::string fit_output(std::string text, size_t limit);

// Frees the part of the file that read_output would pass over, while a worker goes on writing.
void free_unread_output(int descriptor, size_t limit);

}  // namespace fossilstat
