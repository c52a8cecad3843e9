#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"

// The line in which a GL driver gives a shader's statistics. In a shader-db log it follows "FILE - ".
namespace fossilstat {

using NumberedStages = std::array<std::string_view, 6>;
// Of lines that start with "type: N".
inline constexpr NumberedStages numbered_stages = {"VS", "TCS", "TES", "GS", "FS", "CS"};
inline constexpr uint32_t numbered_wave_size = 32;

enum class LogStyle : uint8_t {
  Counts,    // FS shader: 120 inst, 0:0 spills:fills
  Labelled,  // Shader Stats: SGPRS: 24 Code Size: 412 (PS, W64)
  Numbered,  // type: 4, gpr: 8, inst: 40
};

struct LogItem {
  std::string_view name;  // "instructions" for "inst"
  std::string_view value;

  std::optional<Value> number() const;
};

struct LogLine {
  std::string_view file;
  std::string_view stage;
  uint32_t wave_size = 0;
  std::vector<LogItem> items;
};

// Whether `text` gives a shader's statistics. Drivers' other messages share the log.
bool parse_log_line(std::string_view text, LogLine& line);

// "Thread 0 took 12.50 seconds and compiled 300 shaders"
std::optional<double> thread_seconds(std::string_view text);

// For a message as the driver sends it, with no file. Throws CompileError when its statistics are garbled.
std::optional<ShaderStats> read_driver_message(std::string_view message);
// The reverse.
std::string format_driver_message(const ShaderStats& shader, LogStyle style);

}  // namespace fossilstat
