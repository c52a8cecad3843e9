#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace fossilstat {

using PageData = nlohmann::json;

// Fills a Mustache template. {{name}} escapes its text, and what is put in is never searched for tags. Null and empty
// text are false, and real numbers get one decimal.
std::string fill_template(std::string_view text, const PageData& data);

}  // namespace fossilstat
