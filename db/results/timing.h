#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/outcome.h"

// A pipeline's durations as the store packs them.
namespace fossilstat {

std::string pack_timing(const Outcome& outcome);
// Sets the durations of `outcome` and of as many shaders as it has.
void unpack_timing(std::string_view timing, Outcome& outcome);

// A measured duration varies by a third from run to run, so its last digits are noise, and they would be most of what
// a nightly adds to the store. Rounded, each is within 12% and takes a few bits.
enum class Precision : uint8_t { Exact, Rounded };  // stored

// The packed timings of a whole run, as one compressed blob.
std::string join_timings(std::span<const std::string> timings, Precision precision);
std::vector<std::string> split_timings(std::string_view blob, Precision precision);

}  // namespace fossilstat
