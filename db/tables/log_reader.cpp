#include <algorithm>

#include "core/catalogue/cells.h"
#include "core/catalogue/log_line.h"
#include "core/catalogue/stage.h"
#include "core/error.h"
#include "core/text.h"
#include "db/tables/readers.h"
#include "db/tables/tables.h"

namespace fossilstat {
namespace {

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
    const std::string_view name = item.name;
    if (position >= last_columns_.size()) last_columns_.push_back(column_named(name));
    size_t& index = last_columns_[position];
    if (table_.columns[index].name() != name) index = column_named(name);

    const std::optional<Value> number = item.number();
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
        mended.executables.intern(found == misread.end() ? name : numbered_stages[found - misread.begin()]);
    shader.subgroup_size = numbered_wave_size;
  }
  return mended;
}

}  // namespace fossilstat
