#pragma once

#include <functional>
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

}  // namespace fossilstat
