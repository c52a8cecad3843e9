#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/process.h"

// Any variable may hold a secret, whatever its name. A value is stored or shown only where it is positively a setting.
namespace fossilstat {

// Whether it has a driver's prefix, such as RADV_ or MESA_.
bool is_driver_variable(std::string_view name);
// Whether it only says where libraries lie, as LD_LIBRARY_PATH does.
bool is_location_variable(std::string_view name);
// Whether it describes the login, as HOME does. Drivers read these to find files, whose content counts by itself.
bool is_session_variable(std::string_view name);

// For a variable that nothing is known to read: a switch, a small number, the path of something that exists, or a
// setting that drivers are known for, such as ACO_DEBUG.
bool is_harmless(std::string_view name, std::string_view value);

// For one that a compiler has read. Words are a setting too if the compiler knows each.
bool is_setting(std::string_view name, std::string_view value, const std::function<bool(std::string_view)>& knows);

// What stands for any other value: "(hidden 0123456789abcdef)".
std::string hidden_value(std::string_view name, std::string_view value);
inline bool is_hidden(std::string_view value) { return value.starts_with("(hidden"); }

// The variables that censored() should keep out of a program's output.
Environment possible_secrets(const Environment& environment);
// `text` with "$NAME" in the place of each value.
std::string censored(std::string text, const Environment& secrets);

}  // namespace fossilstat
