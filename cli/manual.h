#pragma once

#include <string>

namespace fossilstat::cli {

// fossilstat(1) in roff, from the same tables as --help.
std::string manual_page();

}  // namespace fossilstat::cli
