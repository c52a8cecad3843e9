#include "core/secrets.h"

#include <algorithm>
#include <cctype>

#include "core/digest.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view driver_prefixes =
    "ACO_ AGX_ AMD_ AMDGPU_ AMDVLK_ ANV_ ASAHI_ BIFROST_ DRI_ DRIRC_ ETNA_ FD_ GALLIUM_ HK_ INTEL_ IR3_ LIBGL_ LIMA_ "
    "LLVM_ LP_ LVP_ MESA_ "
    "MIDGARD_ NAK_ NIR_ NOUVEAU_ NV50_ NVK_ PAN_ PANVK_ PCO_ PVR_ R600_ RADEON_ RADV_ SOFTPIPE_ ST_ TU_ V3D_ V3DV_ VK_ "
    "ZINK_ __GL_ __NV __VK_";
constexpr std::string_view setting_endings =
    "_DEBUG _PERFTEST _FORCE_FAMILY _GPU_ID _CHIPSET _GPU_PLATFORM _GPU_DEVICE_ID _OVERRIDE _SKIP _LAYERS "
    "_LAYERS_DISABLE _LAYERS_ENABLE";
constexpr std::string_view location_variables =
    "LD_LIBRARY_PATH LD_PRELOAD VK_ADD_DRIVER_FILES VK_DRIVER_FILES VK_ICD_FILENAMES LIBGL_DRIVERS_PATH "
    "__EGL_VENDOR_LIBRARY_FILENAMES";
constexpr std::string_view session_variables = "DISPLAY HOME PATH TMPDIR WAYLAND_DISPLAY";
constexpr std::string_view runtime_variables = "ASAN_OPTIONS LSAN_OPTIONS MALLOC_CONF TSAN_OPTIONS UBSAN_OPTIONS";
constexpr std::string_view switch_values = "true false on off yes no y n";
// These only veto: a name without them is no reason to trust a value.
constexpr std::string_view secret_words =
    "auth cookie credential jwt key licen passphrase passw secret token _ci_ _pat_ _pin_ _pw_ _pwd_";

bool any_listed(std::string_view list, const std::function<bool(std::string_view)>& test) {
  return std::ranges::any_of(split(list, ' '), test);
}

bool is_listed(std::string_view list, std::string_view word) { return std::ranges::count(split(list, ' '), word) != 0; }

bool has_url(std::string_view value) {
  const size_t at = value.find('@');
  const bool has_login = at != std::string_view::npos && value.find(':') < at && !value.starts_with('/');
  return has_login || value.find("://") != std::string_view::npos;
}

bool looks_secret(std::string_view name, std::string_view value) {
  const std::string lower = "_" + to_lower(name) + "_";
  return has_url(value) || any_listed(secret_words, [&](auto word) { return lower.find(word) != std::string::npos; });
}

bool is_small_number(std::string_view value) { return value.size() <= 5 && parse_number<double>(value).has_value(); }

// Flags such as "nongg,cswave32", and no long run of letters and digits as a key has.
bool is_flag_list(std::string_view value) {
  constexpr size_t longest_mixed_word = 19;
  size_t length = 0;
  bool mixed = false;
  for (const unsigned char c : value) {
    const bool in_word = std::isalnum(c) != 0;
    if (!in_word && std::string_view("_-+.,:;=~*/ ").find(static_cast<char>(c)) == std::string_view::npos) return false;
    length = in_word ? length + 1 : 0;
    mixed = in_word && (mixed || std::islower(c) == 0);
    if (mixed && length > longest_mixed_word) return false;
  }
  return true;
}

// With `or_folder`, a file that is yet to be written will do.
bool are_paths(std::string_view value, bool or_folder) {
  return std::ranges::all_of(split(value, ':'), [&](const Path& path) {
    std::error_code absent;
    return exists(path, absent) || (or_folder && is_flag_list(path.filename().native()) && path.parent_path() != "/" &&
                                    exists(path.parent_path(), absent));
  });
}

}  // namespace

bool is_driver_variable(std::string_view name) {
  return any_listed(driver_prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool is_location_variable(std::string_view name) { return is_listed(location_variables, name); }

bool is_session_variable(std::string_view name) {
  return name.starts_with("XDG_") || is_listed(session_variables, name);
}

bool is_harmless(std::string_view name, std::string_view value) {
  if (looks_secret(name, value)) return false;
  const bool is_usual = any_listed(setting_endings, [&](auto end) { return name.ends_with(end); });
  const bool known =
      is_listed(runtime_variables, name) || (is_driver_variable(name) && (is_usual || value.size() <= 4));
  return value.empty() || is_location_variable(name) || (known && is_flag_list(value)) || is_small_number(value) ||
         is_listed(switch_values, to_lower(value)) || (value.starts_with('/') && are_paths(value, false));
}

bool is_setting(std::string_view name, std::string_view value, const std::function<bool(std::string_view)>& knows) {
  if (looks_secret(name, value)) return false;
  if (is_harmless(name, value) || are_paths(value, true)) return true;
  if (!is_flag_list(value)) return false;
  std::string words(value);
  std::ranges::replace_if(
      words, [](char letter) { return letter == '=' || letter == ':' || letter == ' '; }, ',');
  return std::ranges::all_of(split(words, ','), [&](auto word) { return is_small_number(word) || knows(word); });
}

std::string hidden_value(std::string_view name, std::string_view value) {
  return "(hidden " + Digester().add(name).add(value).finish().hex().substr(0, 16) + ")";
}

Environment possible_secrets(const Environment& environment) {
  // Shorter values turn up in any text by chance.
  constexpr size_t shortest = 6;
  Environment secrets;
  for (const auto& [name, value] : environment) {
    if (value.size() < shortest || is_harmless(name, value)) continue;
    secrets.emplace(name, value);
    const size_t at = value.rfind('@');
    const size_t colon = at == std::string::npos ? at : value.rfind(':', at);
    if (colon != std::string::npos && at - colon > shortest)
      secrets.emplace(name + "_PASSWORD", value.substr(colon + 1, at - colon - 1));
  }
  return secrets;
}

std::string censored(std::string text, const Environment& secrets) {
  if (text.empty()) return text;
  // One value may be a part of another.
  std::vector<std::pair<std::string, std::string>> longest_first(secrets.begin(), secrets.end());
  std::ranges::stable_sort(longest_first, std::greater(), [](const auto& secret) { return secret.second.size(); });
  for (const auto& [name, value] : longest_first) {
    for (size_t at = 0; (at = text.find(value, at)) != std::string::npos; at += name.size() + 1)
      text.replace(at, value.size(), "$" + name);
  }
  return text;
}

}  // namespace fossilstat
