#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"

// Listings from a driver that only prints them. Its row's listing_variables make it do so.
namespace fossilstat {

// What `work` writes to standard output and error. It does not reach them.
std::string printed_by(const std::function<void()>& work);

struct PrintedShader {
  std::string stage;  // as NIR names it, in lower case: "vertex", "tess_ctrl"
  Listings listings;  // nir, the back end's ir, and asm
};

// Of output in which each shader is its NIR, then the back end's forms, and then lines that begin with an address.
std::vector<PrintedShader> printed_shaders(std::string_view output);

// A driver prints several variants of a stage, and gives statistics for one. Each shader gets the listings of the
// variant that is nearest to its count of instructions, or of the first of several.
void attach_listings(std::vector<PrintedShader> printed, std::span<ShaderStats> shaders);

}  // namespace fossilstat
