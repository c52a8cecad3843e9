#include <algorithm>
#include <array>
#include <cmath>

#include "core/catalogue/cells.h"
#include "core/catalogue/stage.h"
#include "core/error.h"
#include "core/text.h"
#include "db/tables/readers.h"
#include "db/tables/tables.h"

namespace fossilstat {
namespace {

constexpr size_t nowhere = std::string_view::npos;

using NumberedStages = std::array<std::string_view, 6>;
constexpr NumberedStages nouveau_stages = {"VS", "TCS", "TES", "GS", "FS", "CS"};
constexpr uint32_t nouveau_warp_size = 32;

struct LogItem {
  std::string_view name;
  std::string_view value;
};

struct LogLine {
  std::string_view file;
  std::string_view stage;
  uint32_t wave_size = 0;
  std::vector<LogItem> items;
};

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
      take_until(item, " to ");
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

void parse_radeonsi(std::string_view text, LogLine& line) {
  parse_labelled(take_until(text, "("), line);
  line.stage = text.empty() ? "shader" : take_until(text, text.find(',') == nowhere ? ")" : ",");
  take_until(text, "W");
  line.wave_size = parse_number<uint32_t>(take_until(text, ")")).value_or(0);
}

void parse_nouveau(std::string_view text, LogLine& line) {
  line.wave_size = nouveau_warp_size;
  line.stage = take_until(text, ",");
  const size_t number = parse_number<size_t>(line.stage).value_or(SIZE_MAX);
  if (number < nouveau_stages.size()) line.stage = nouveau_stages[number];
  parse_labelled(text, line);
}

std::optional<Value> number_in(std::string_view text) {
  if (const auto number = parse_number<uint64_t>(text)) return *number;
  if (const auto number = parse_number<int64_t>(text)) return *number;
  return parse_number<double>(text);
}

// Whether `text` gives a shader's statistics. Drivers' other messages share the log.
bool parse_log_line(std::string_view text, LogLine& line) {
  line.items.clear();
  line.wave_size = 0;
  text = trim(text);
  if (text.starts_with('#')) return false;
  if (text.find(" - Shader Stats: ") != nowhere) {
    line.file = take_until(text, " - Shader Stats: ");
    parse_radeonsi(text, line);
  } else if (text.find(" - type: ") != nowhere) {
    line.file = take_until(text, " - type: ");
    parse_nouveau(text, line);
  } else if (text.find(" shader: ") != nowhere) {
    const std::string_view head = take_until(text, " shader: ");
    const size_t dash = head.rfind(" - ");
    if (dash == nowhere) return false;
    line.file = trim(head.substr(0, dash));
    line.stage = trim(head.substr(dash + 3));
    parse_counts(text, line);
  }
  if (line.file.empty() || line.stage.empty()) return false;
  return std::ranges::any_of(line.items, [](const LogItem& item) { return number_in(item.value).has_value(); });
}

// "Thread 0 took 12.50 seconds and compiled 300 shaders"
std::optional<double> thread_seconds(std::string_view text) {
  if (text.find("Thread ") == nowhere) return std::nullopt;
  take_until(text, " took ");
  const std::optional<double> seconds = parse_number<double>(take_until(text, " seconds"));
  constexpr double longest = 1e12;
  return seconds && std::abs(*seconds) < longest ? seconds : std::nullopt;
}

PipelineType pipeline_type_of(std::string_view stage) {
  return stage_matches("cs", canonical_stage(stage)) ? PipelineType::Compute : PipelineType::Graphics;
}

class LogReader {
 public:
  LogReader(LineReader& lines, const Catalogue& catalogue, RunTable& table)
      : lines_(lines), catalogue_(catalogue), table_(table) {}

  void take(std::string_view raw_line) {
    const std::string shown = without_terminal_codes(with_plain_spaces(raw_line));
    for (const std::string_view text : split(shown, '\n')) take_text(text);
  }

 private:
  void take_text(std::string_view text) {
    const size_t items_before = line_.items.size();
    if (!parse_log_line(text, line_)) {
      table_.info.cpu_seconds += thread_seconds(text).value_or(0);
      return;
    }
    if (lines_.unterminated() && line_.items.size() < items_before) {
      throw Error("{}: the line is cut short: it has {} of {} statistics", lines_.place(), line_.items.size(),
                  items_before);
    }
    for (size_t i = 0; i < line_.items.size(); ++i) {
      try {
        take_item(i);
      } catch (const Error& error) {
        throw Error("{}, column {} ({}): {}", lines_.place(), i + 1, line_.items[i].name, error.what());
      }
    }
    const uint32_t executable = table_.executables.intern(line_.stage);
    if (executable >= types_.size()) types_.resize(executable + 1);
    std::optional<PipelineType>& type = types_[executable];
    if (!type) type = pipeline_type_of(line_.stage);
    append_shader(table_, {.archive = table_.archives.intern(line_.file), .type = *type}, executable, line_.wave_size);
  }

  void take_item(size_t position) {
    const LogItem& item = line_.items[position];
    if (item.name.empty() || item.value.empty()) throw Error("the line is cut short, or a name or value is missing");
    const std::string_view name = item.name == "inst" ? "instructions" : item.name;
    if (position >= last_columns_.size()) last_columns_.push_back(column_named(name));
    size_t& index = last_columns_[position];
    if (table_.columns[index].name() != name) index = column_named(name);

    const std::optional<Value> number = number_in(item.value);
    if (!number && table_.columns[index].type() != ValueType::Text) {
      const std::optional<ValueType> type = catalogue_.describe(log_driver, name).type;
      if (type && type != ValueType::Text) throw Error("'{}' is not a number", item.value.substr(0, longest_quote));
    }
    setter_.set(table_, index, number ? *number : Value(std::string(item.value)), lines_.number());
  }

  size_t column_named(std::string_view name) {
    const uint32_t number = names_.intern(name);
    if (number == columns_.size()) columns_.push_back(column_for(table_, name));
    return columns_[number];
  }

  LineReader& lines_;
  const Catalogue& catalogue_;
  RunTable& table_;
  ValueSetter setter_;
  LogLine line_;
  StringPool names_;
  std::vector<size_t> columns_;                     // by names_
  std::vector<size_t> last_columns_;                // by position in the line, as lines are mostly alike
  std::vector<std::optional<PipelineType>> types_;  // by executable
};

}  // namespace

bool is_log_line(std::string_view line) {
  const std::string shown = without_terminal_codes(with_plain_spaces(line));
  return std::ranges::any_of(split(shown, '\n'), [](std::string_view text) {
    LogLine parsed;
    return parse_log_line(text, parsed) || thread_seconds(text).has_value();
  });
}

void read_log(std::string_view first, LineReader& lines, const Catalogue& catalogue, RunTable& table) {
  LogReader reader(lines, catalogue, table);
  reader.take(first);
  while (const std::optional<std::string_view> line = lines.next()) reader.take(*line);
}

std::optional<RunTable> with_mended_stages(const RunTable& run) {
  constexpr NumberedStages misread = {"VS", "FS", "GS", "TCS", "TES", "CS"};
  if (run.info.origin != RunOrigin::Log || run.shaders.empty() || run.shaders[0].subgroup_size != 0 ||
      std::ranges::count(run.columns, "gpr", &Column::name) == 0 ||
      std::ranges::count(run.columns, "local", &Column::name) == 0) {
    return std::nullopt;
  }
  RunTable mended = run;
  mended.executables = {};
  for (ShaderRow& shader : mended.shaders) {
    const std::string_view name = run.executables[shader.executable];
    const auto* found = std::ranges::find(misread, name);
    shader.executable =
        mended.executables.intern(found == misread.end() ? name : nouveau_stages[found - misread.begin()]);
    shader.subgroup_size = nouveau_warp_size;
  }
  return mended;
}

}  // namespace fossilstat
