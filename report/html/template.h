#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>

#include "db/results/gate_record.h"

// What the report and the dashboard share.
namespace fossilstat {

using PageData = nlohmann::json;

// Fills a Mustache template. {{name}} escapes its text, and what is put in is never searched for tags. Null and empty
// text are false, and real numbers get one decimal.
std::string fill_template(std::string_view text, const PageData& data);

// common.css and script/common.js, which come before a page's own.
std::string with_common_style(std::string_view style);
std::string with_common_script(std::string_view script);

// The gate's reasons as HTML. All but the first few are folded away.
std::string reasons_html(std::span<const GateReason> reasons);

// `text` as one part of an address.
std::string url_part(std::string_view text);

// "1 shader", "1,234 shaders"
std::string counted_with_commas(uint64_t count, std::string_view noun);
// "A", "A and B", "A, B and C". Past `most` of them, "A, B and 4 more".
std::string in_prose(std::span<const std::string> parts, size_t most = SIZE_MAX);

}  // namespace fossilstat
