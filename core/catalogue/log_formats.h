#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/catalogue/log_line.h"

namespace fossilstat {

struct LogFormatMatch {
  std::string_view driver;  // empty when the names do not tell
  ptrdiff_t known = 0;      // the most of the names that any one driver prints
  LogStyle style = LogStyle::Counts;
};

// The GL driver whose log has these statistics.
LogFormatMatch match_log_format(std::span<const std::string> reported);

// Whether it is a driver that match_log_format can give.
bool has_log_format(std::string_view driver);

}  // namespace fossilstat
