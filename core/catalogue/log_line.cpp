#include "core/catalogue/log_line.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Takes what precedes `separator`, and that, off `text`.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const size_t end = text.find(separator);
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end == nowhere ? text.size() : end + separator.size());
  return trim(taken);
}

// "120 inst, 0:0 spills:fills, 812 code size", with the three phrases of Intel's drivers.
void parse_counts(std::string_view text, LogLine& line) {
  while (!text.empty()) {
    std::string_view item = take_until(text, ",");
    if (item.ends_with('.')) item.remove_suffix(1);
    std::string_view first = take_until(item, " ");
    item = trim(item);
    if (first == "scheduled") {
      line.items.push_back({first, item.substr(item.rfind(' ') + 1)});
    } else if (first == "Promoted") {
      line.items.push_back({"promoted constants", take_until(item, " ")});
    } else if (first == "compacted") {
      take_until(item, "to ");
      line.items.push_back({"bytes", take_until(item, " ")});
    } else if (first.find(':') != nowhere && item.find(':') != nowhere) {
      while (!item.empty()) line.items.push_back({take_until(item, ":"), take_until(first, ":")});
    } else if (!first.empty()) {
      line.items.push_back({item, first});
    }
  }
}

// "SGPRS: 24 Code Size: 412" or "local: 0, gpr: 8"
void parse_labelled(std::string_view text, LogLine& line) {
  while (!trim(text).empty()) {
    const std::string_view name = take_until(text, ":");
    text = trim(text);
    std::string_view value = take_until(text, " ");
    if (value.ends_with(',')) value.remove_suffix(1);
    line.items.push_back({name, value});
  }
}

void parse_labelled_line(std::string_view text, LogLine& line) {
  parse_labelled(take_until(text, "("), line);
  line.stage = text.empty() ? "shader" : take_until(text, text.find(',') == nowhere ? ")" : ",");
  take_until(text, "W");
  line.wave_size = parse_number<uint32_t>(take_until(text, ")")).value_or(0);
}

void parse_numbered_line(std::string_view text, LogLine& line) {
  line.wave_size = numbered_wave_size;
  line.stage = take_until(text, ",");
  const size_t number = parse_number<size_t>(line.stage).value_or(SIZE_MAX);
  if (number < numbered_stages.size()) line.stage = numbered_stages[number];
  parse_labelled(text, line);
}

std::string_view printed_name(const Statistic& statistic) {
  return statistic.name == "instructions" ? "inst" : std::string_view(statistic.name);
}

std::string printed_value(const Statistic& statistic) {
  // Drivers print six decimals.
  if (const auto* real = std::get_if<double>(&statistic.value)) {
    std::string text = fmt::format("{:f}", *real);
    if (parse_number<double>(text) == *real) return text;
  }
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, statistic.value);
}

std::string format_counts(std::span<const Statistic> statistics) {
  std::vector<std::string> items;
  for (size_t i = 0; i < statistics.size(); ++i) {
    const std::string_view name = printed_name(statistics[i]);
    const std::string value = printed_value(statistics[i]);
    if (name == "spills" && i + 1 < statistics.size() && statistics[i + 1].name == "fills") {
      items.push_back(fmt::format("{}:{} spills:fills", value, printed_value(statistics[++i])));
    } else if (name == "scheduled") {
      items.push_back("scheduled with mode " + value);
    } else if (name == "promoted constants") {
      items.push_back(fmt::format("Promoted {} constants", value));
    } else if (name == "bytes" && i > 0 && statistics[i - 1].name == "promoted constants") {
      items.push_back(fmt::format("compacted to {} bytes.", value));
    } else {
      items.push_back(fmt::format("{} {}", value, name));
    }
  }
  return join(items, ", ");
}

std::string format_labelled(std::span<const Statistic> statistics, std::string_view separator) {
  std::vector<std::string> items;
  for (const Statistic& each : statistics)
    items.push_back(fmt::format("{}: {}", printed_name(each), printed_value(each)));
  return join(items, separator);
}

}  // namespace

std::optional<Value> LogItem::number() const {
  if (const auto whole = parse_number<uint64_t>(value)) return *whole;
  if (const auto whole = parse_number<int64_t>(value)) return *whole;
  return parse_number<double>(value);
}

bool parse_log_line(std::string_view text, LogLine& line) {
  line.items.clear();
  line.wave_size = 0;
  text = trim(text);
  if (text.starts_with('#')) return false;
  if (text.find(" - Shader Stats: ") != nowhere) {
    line.file = take_until(text, " - Shader Stats: ");
    parse_labelled_line(text, line);
  } else if (text.find(" - type: ") != nowhere) {
    line.file = take_until(text, " - type: ");
    parse_numbered_line(text, line);
  } else if (text.find(" shader: ") != nowhere) {
    const std::string_view head = take_until(text, " shader: ");
    const size_t dash = head.rfind(" - ");
    if (dash == nowhere) return false;
    line.file = trim(head.substr(0, dash));
    line.stage = trim(head.substr(dash + 3));
    parse_counts(text, line);
  }
  if (line.file.empty() || line.stage.empty()) return false;
  for (LogItem& item : line.items) {
    if (item.name == "inst") item.name = "instructions";
  }
  return std::ranges::any_of(line.items, [](const LogItem& item) { return item.number().has_value(); });
}

std::optional<double> thread_seconds(std::string_view text) {
  if (text.find("Thread ") == nowhere) return std::nullopt;
  take_until(text, " took ");
  const std::optional<double> seconds = parse_number<double>(take_until(text, " seconds"));
  constexpr double longest = 1e12;
  return seconds && std::abs(*seconds) < longest ? seconds : std::nullopt;
}

std::optional<ShaderStats> read_driver_message(std::string_view message) {
  const std::string text = fmt::format("file - {}", message);
  LogLine line;
  if (!parse_log_line(text, line)) return std::nullopt;
  ShaderStats shader{.executable = std::string(line.stage), .subgroup_size = line.wave_size};
  for (const LogItem& item : line.items) {
    if (item.name.empty() || item.value.empty() || std::ranges::count(line.items, item.name, &LogItem::name) > 1)
      throw CompileError("the driver's statistics cannot be read: {}", trim(message));
    shader.statistics.push_back({std::string(item.name), item.number().value_or(Value(std::string(item.value)))});
  }
  return shader;
}

std::string format_driver_message(const ShaderStats& shader, LogStyle style) {
  if (style == LogStyle::Labelled) {
    return fmt::format("Shader Stats: {} ({}{})", format_labelled(shader.statistics, " "), shader.executable,
                       shader.subgroup_size == 0 ? "" : fmt::format(", W{}", shader.subgroup_size));
  }
  const auto* stage = std::ranges::find(numbered_stages, shader.executable);
  if (style == LogStyle::Numbered && stage != numbered_stages.end())
    return fmt::format("type: {}, {}", stage - numbered_stages.begin(), format_labelled(shader.statistics, ", "));
  return fmt::format("{} shader: {}", shader.executable, format_counts(shader.statistics));
}

}  // namespace fossilstat
