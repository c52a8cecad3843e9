#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace fossilstat {

// What running a shader's old and new code side by side showed. The numbers are stored.
enum class Finding : uint8_t { Same, Close, Differs, Unsafe, NoVerdict };

inline constexpr std::array all_findings = {Finding::Same, Finding::Close, Finding::Differs, Finding::Unsafe,
                                            Finding::NoVerdict};

constexpr std::string_view name_of(Finding finding) {
  return std::array{"same", "close", "differs", "unsafe", "no verdict"}[static_cast<unsigned>(finding)];
}

constexpr bool is_alarm(Finding finding) { return finding == Finding::Differs || finding == Finding::Unsafe; }

struct CodeVerdict {
  Finding finding = Finding::NoVerdict;
  std::string reason;  // one line, alike for shaders with one cause; empty for same and close
  std::string detail;  // lines that give the output, the lane, both values, the seed and the instructions
  uint32_t changed_instructions = 0;  // of the new code
  uint32_t changed_that_ran = 0;

  bool operator==(const CodeVerdict&) const = default;
};

}  // namespace fossilstat
