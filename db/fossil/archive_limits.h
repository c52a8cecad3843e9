#pragma once

#include <cstddef>

// Input past these is refused as damaged before memory is spent on it. docs/archives.md lists them.
namespace fossilstat::archive_limits {

inline constexpr size_t mebibyte = size_t{1} << 20;

inline constexpr size_t entry_bytes = 96 * mebibyte;  // stored or inflated
inline constexpr size_t spirv_bytes = 64 * mebibyte;
inline constexpr size_t json_bytes = 8 * mebibyte;
inline constexpr size_t pipeline_bytes = 256 * mebibyte;  // with all it refers to, inflated or decoded
// A .zst or .zip file may inflate to the greater of these: a size, and a multiple of its own.
inline constexpr size_t inflated_bytes = 256 * mebibyte;
inline constexpr size_t inflation_ratio = 1000;
// Deflate cannot pass 1,032 times, and gains far less than zstd because each entry is compressed alone.
inline constexpr size_t zip_inflation_ratio = 100;
inline constexpr size_t json_depth = 32;
inline constexpr size_t library_depth = 16;

}  // namespace fossilstat::archive_limits
