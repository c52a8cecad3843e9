#pragma once

#include <string>
#include <string_view>

#include "db/fossil/schema.h"

namespace fossilstat::fossil {

// `text` as a JSON string.
std::string json_string(std::string_view text);

// The JSON of `value`, whose handles are null or point to Objects. Throws Unsupported for a chain that we do not know.
std::string encode(const Structure& structure, const void* value);

}  // namespace fossilstat::fossil
