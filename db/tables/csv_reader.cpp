#include <algorithm>
#include <cstring>
#include <utility>

#include "core/catalogue/cells.h"
#include "core/error.h"
#include "core/text.h"
#include "db/tables/csv_values.h"
#include "db/tables/readers.h"

namespace fossilstat {
namespace {

constexpr std::array required_fields = {CsvField::Database, CsvField::Hash, CsvField::Executable};

CsvField field_named(std::string_view heading) {
  if (heading.empty()) return CsvField::Unnamed;
  const std::string key = statistic_key(heading);
  return static_cast<CsvField>(std::ranges::find(fixed_headings, key, statistic_key) - fixed_headings.begin());
}

bool is_fossilize_type(std::string_view cell) { return cell == "GRAPHICS" || cell == "COMPUTE"; }

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> headings;
};

std::optional<CsvHeader> parse_header(std::string_view line, const LineReader& lines) {
  for (const char separator : cell_separators) {
    if (line.find(separator) == std::string_view::npos) continue;
    std::vector<std::string> headings = split_cells(with_plain_spaces(line), separator).texts;
    std::vector<CsvField> fields(headings.size());
    std::ranges::transform(headings, fields.begin(), field_named);
    if (std::ranges::count_if(fields, [](CsvField field) { return field < CsvField::Statistic; }) < 2) continue;
    for (const CsvField field : required_fields) {
      if (std::ranges::find(fields, field) != fields.end()) continue;
      throw Error("{}: the header lacks the column '{}'", lines.place(), fixed_headings[static_cast<size_t>(field)]);
    }
    while (headings.back().empty()) headings.pop_back();
    return CsvHeader{separator, std::move(headings)};
  }
  return std::nullopt;
}

bool is_blank(unsigned char letter) { return letter <= ' '; }

struct CsvCell {
  std::string_view text;
  uint64_t number = 0;
  bool is_number = false;  // nothing but decimal digits, and few enough for `number`
};

struct CsvColumn {
  std::string heading;
  CsvField field = CsvField::Unnamed;
  size_t statistic = 0;           // in RunTable::columns
  std::optional<ValueType> type;  // if the catalogue gives one
};

class CsvReader {
 public:
  CsvReader(LineReader& lines, const Catalogue& catalogue, bool with_durations, RunTable& table, Coverage& coverage)
      : lines_(lines), catalogue_(catalogue), with_durations_(with_durations), table_(table), coverage_(coverage) {}

  void read(std::string_view header) {
    take_header(header);
    constexpr size_t sample_rows = 1000;
    const size_t first_row = table_.shaders.size();
    while (const std::optional<std::string_view> line = lines_.next()) {
      const size_t count = split_plain(*line).value_or(0);
      if (count == columns_.size() && take_usual_row()) {
        if (table_.shaders.size() == first_row + sample_rows) reserve(first_row + lines_.expected_lines());
      } else {
        take_unusual_line(*line);
      }
    }
    table_.info.cpu_seconds += static_cast<double>(wall_ns_) / 1e9;
  }

 private:
  bool take_header(std::string_view line) {
    std::optional<CsvHeader> header = parse_header(line, lines_);
    if (!header) return false;
    if (header->separator == separator_ && header->headings == headings_) return true;
    separator_ = header->separator;
    headings_ = std::move(header->headings);
    if (headings_.size() > most_statistics) throw Error("{}: more than {} columns", lines_.place(), most_statistics);
    const std::string driver = catalogue_.driver_for("", headings_);
    columns_.clear();
    for (const std::string& heading : headings_) add_column(heading, driver);
    cells_.resize(columns_.size() + 1);
    return true;
  }

  void add_column(const std::string& heading, const std::string& driver) {
    CsvColumn column{heading, field_named(heading)};
    // Fossilize gives a driver's statistic its own column even when it is named like a fixed one.
    if (column.field == CsvField::SubgroupSize && std::ranges::count(columns_, column.field, &CsvColumn::field) > 0) {
      column.field = CsvField::Statistic;
    }
    if (column.field == CsvField::Statistic) {
      const StatisticInfo info = catalogue_.describe(driver, unguarded(heading));
      column.type = !info.type && info.direction == Direction::Identifier ? ValueType::Unsigned : info.type;
      // Joined files need not agree in letter case.
      const auto known = std::ranges::find_if(
          table_.columns, [&](const Column& other) { return equal_but_for_case(other.name(), unguarded(heading)); });
      column.statistic = column_for(table_, known != table_.columns.end() ? known->name() : unguarded(heading));
    }
    if (column.field == CsvField::Hash) hash_column_ = columns_.size();
    const bool repeated = std::ranges::any_of(columns_, [&](const CsvColumn& other) {
      return other.field == column.field && other.statistic == column.statistic && column.field != CsvField::Unnamed;
    });
    if (repeated) throw Error("{}: the header has the column '{}' twice", lines_.place(), heading);
    columns_.push_back(std::move(column));
  }

  // Splits a line as Fossilize writes them and reads its numbers, in one pass. Gives up at a quote or a cell too many.
  std::optional<size_t> split_plain(std::string_view line) {
    constexpr ptrdiff_t safe_digits = 19;
    const char* at = line.data();
    const char* const end = at + line.size();
    const char separator = separator_;
    for (CsvCell& cell : cells_) {
      const char* const start = at;
      uint64_t number = 0;
      for (; at != end && *at >= '0' && *at <= '9'; ++at) number = number * 10 + (*at - '0');
      if (at == end || *at == separator) {
        cell = {{start, at}, number, at != start && at - start <= safe_digits};
      } else {
        const void* found = std::memchr(at, separator, end - at);
        at = found == nullptr ? end : static_cast<const char*>(found);
        if (*start == '"' || is_blank(*start) || is_blank(at[-1])) return std::nullopt;
        cell = {{start, at}};
      }
      if (at++ == end) return &cell - cells_.data() + 1;
    }
    return std::nullopt;
  }

  bool take_usual_row() {
    const std::string_view digits = cells_[hash_column_].text;
    const std::optional<uint64_t> hash = digits.size() == 16 ? parse_number<uint64_t>(digits, 16) : std::nullopt;
    if (hash) take_row(hash);
    return hash.has_value();
  }

  void take_unusual_line(std::string_view line) {
    if (coverage_.take(line)) return;
    if (line.starts_with('#') && std::ranges::count(line, separator_) + 1 < std::ssize(columns_)) return;
    std::string row(line);
    std::vector<std::string> texts = split_across_lines(row).texts;
    if (std::ranges::all_of(texts, &std::string::empty)) return;
    mend_path_with_commas(row, texts);
    const bool has_hash = hash_column_ < texts.size() && parse_number<uint64_t>(texts[hash_column_], 16);
    if (!has_hash && take_header(row)) return;
    // What follows the header of an archive with no rows is the next file, which may have a title.
    if (!has_hash && std::ranges::count(columns_, CsvField::Statistic, &CsvColumn::field) == 0 &&
        std::ranges::none_of(texts, is_fossilize_type)) {
      return;
    }

    if (texts.size() < columns_.size()) {
      fail(texts.size(), fmt::format("the row is cut short: it has {} of {} cells", texts.size(), columns_.size()));
    }
    for (size_t i = columns_.size(); i < texts.size(); ++i) {
      if (!texts[i].empty()) throw Error("{}, column {}: the header has no name for this cell", lines_.place(), i + 1);
    }
    for (size_t i = 0; i < columns_.size(); ++i) cells_[i] = {texts[i]};
    take_row(std::nullopt);
  }

  // Fossilize quotes nothing, so a comma in an archive's path pushes every other cell to the right.
  void mend_path_with_commas(std::string_view row, std::vector<std::string>& texts) const {
    if (separator_ != ',' || texts.size() <= columns_.size() || columns_[0].field != CsvField::Database ||
        columns_[1].field != CsvField::Type || row.find('"') != std::string_view::npos) {
      return;
    }
    const auto type = texts.end() - std::ssize(columns_) + 1;
    if (!is_fossilize_type(*type)) return;
    texts.erase(texts.begin() + 1, type);
    for (size_t i = 1; i < texts.size(); ++i) row = row.substr(0, row.rfind(','));
    texts[0] = trim(row);
  }

  Cells split_across_lines(std::string& row) {
    constexpr int most_lines = 100;
    Cells cells = split_cells(row, separator_);
    const std::string place = cells.open_quote ? fmt::format("{}, column {}", lines_.place(), cells.texts.size()) : "";
    for (int count = 1; cells.open_quote; ++count) {
      const std::optional<std::string_view> more = lines_.next();
      if (!more || count == most_lines || row.size() > longest_line) throw Error("{}: a quote is not closed", place);
      cells = split_cells(row.append("\n").append(*more), separator_);
    }
    return cells;
  }

  void take_row(std::optional<uint64_t> known_hash) {
    const size_t row = table_.shaders.size();
    PipelineRow pipeline;
    uint32_t executable = 0;
    std::array<uint64_t, fixed_headings.size()> numbers{};
    size_t i = 0;
    try {
      for (const size_t count = columns_.size(); i < count; ++i) {
        const CsvColumn& column = columns_[i];
        const CsvCell& cell = cells_[i];
        switch (column.field) {
          case CsvField::Statistic: take_statistic(column, cell, row); break;
          case CsvField::Database: pipeline.archive = table_.archives.intern(name_in(cell)); break;
          case CsvField::Executable: executable = table_.executables.intern(name_in(cell)); break;
          case CsvField::Type: pipeline.type = parse_pipeline_type(cell.text); break;
          case CsvField::Hash: pipeline.hash = known_hash ? *known_hash : parse_pipeline_hash(cell.text); break;
          case CsvField::Unnamed: break;
          default: numbers[static_cast<size_t>(column.field)] = count_in(cell, column.field); break;
        }
      }
    } catch (const Error& error) {
      fail(i, error.what());
    }
    const auto number = [&](CsvField field) { return numbers[static_cast<size_t>(field)]; };
    // The rows of one compilation have its durations.
    const std::pair durations(number(CsvField::WallDuration), number(CsvField::PipelineDuration));
    const bool is_new =
        append_shader(table_, pipeline, executable, static_cast<uint32_t>(number(CsvField::SubgroupSize)),
                      std::exchange(last_durations_, durations) != durations);
    if (is_new) wall_ns_ += number(CsvField::WallDuration);
    if (!with_durations_) return;
    table_.shader_ns.push_back(number(CsvField::StageDuration));
    if (!is_new) return;
    table_.wall_ns.push_back(number(CsvField::WallDuration));
    table_.pipeline_ns.push_back(number(CsvField::PipelineDuration));
  }

  static std::string_view name_in(const CsvCell& cell) {
    if (cell.text.empty()) throw Error("the cell is empty");
    return unguarded(cell.text);
  }

  static uint64_t count_in(const CsvCell& cell, CsvField field) {
    if (cell.is_number || cell.text.empty()) return cell.number;
    return field == CsvField::SubgroupSize ? parse_count(cell.text) : parse_duration(cell.text);
  }

  void take_statistic(const CsvColumn& column, const CsvCell& cell, size_t row) {
    Column& values = table_.columns[column.statistic];
    if (cell.is_number && values.type() == ValueType::Unsigned && column.type != ValueType::Text) [[likely]] {
      values.set_unsigned(row, cell.number);
    } else if (!cell.text.empty()) {
      setter_.set(table_, column.statistic, parse_statistic(cell.text, column.type, separator_), lines_.number());
    }
  }

  // Growing by doubling would copy every column, and hold it twice meanwhile.
  void reserve(size_t expected_rows) {
    constexpr size_t most_cells = size_t{1} << 26;
    const size_t rows = std::min(expected_rows + expected_rows / 8, most_cells / columns_.size());
    table_.pipelines.reserve(rows);
    table_.shaders.reserve(rows);
    for (const CsvColumn& column : columns_) {
      if (column.field == CsvField::Statistic) table_.columns[column.statistic].reserve(rows);
    }
  }

  [[noreturn]] void fail(size_t column, std::string_view cause) const {
    throw Error("{}, column {} ({}): {}", lines_.place(), column + 1, columns_[column].heading, cause);
  }

  LineReader& lines_;
  const Catalogue& catalogue_;
  bool with_durations_;
  RunTable& table_;
  Coverage& coverage_;

  char separator_ = ',';
  std::vector<std::string> headings_;
  std::vector<CsvColumn> columns_;
  size_t hash_column_ = 0;
  uint64_t wall_ns_ = 0;
  std::optional<std::pair<uint64_t, uint64_t>> last_durations_;
  std::vector<CsvCell> cells_;
  ValueSetter setter_;
};

}  // namespace

bool is_csv_header(std::string_view line, const LineReader& lines) {
  if (parse_header(line, lines)) return true;
  for (const char separator : cell_separators) {
    const std::vector<std::string> cells = split_cells(line, separator).texts;
    if (cells.size() >= fixed_headings.size() && std::ranges::any_of(cells, is_fossilize_type)) {
      throw Error("{}: this row comes before any header, so its columns are unknown", lines.place());
    }
  }
  return false;
}

void read_csv(std::string_view header, LineReader& lines, const Catalogue& catalogue, bool with_durations,
              RunTable& table, Coverage& coverage) {
  CsvReader(lines, catalogue, with_durations, table, coverage).read(header);
}

}  // namespace fossilstat
