// Reads the built-in catalogue and users' files.

#include <algorithm>
#include <array>

#include "core/catalogue/catalogue.h"
#include "core/catalogue/cells.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view built_in_table =
#include "core/catalogue/statistics.inc"
    ;

template <class Meaning>
struct Word {
  std::string_view spelling;
  Meaning meaning;
};

constexpr std::array<Word<Direction>, 5> direction_words = {{{"less", Direction::Less},
                                                             {"more", Direction::More},
                                                             {"hash", Direction::Hash},
                                                             {"identifier", Direction::Identifier},
                                                             {"none", Direction::None}}};
constexpr std::array<Word<ValueType>, 4> type_words = {{{"integer", ValueType::Unsigned},
                                                        {"float", ValueType::Real},
                                                        {"bool", ValueType::Boolean},
                                                        {"string", ValueType::Text}}};
constexpr std::array<Word<Role>, 5> role_words = {{{"none", Role::None},
                                                   {"size", Role::Size},
                                                   {"time", Role::Time},
                                                   {"occupancy", Role::Occupancy},
                                                   {"spilling", Role::Spilling}}};

template <class Meaning, size_t count>
Meaning meaning_of(const std::array<Word<Meaning>, count>& words, std::string_view column, const std::string& cell) {
  std::vector<std::string> spellings;
  for (const Word<Meaning>& word : words) {
    if (word.spelling == to_lower(cell)) return word.meaning;
    spellings.emplace_back(word.spelling);
  }
  throw Error("the {} is '{}', but must be one of: {}", column, cell, join(spellings, ", "));
}

// The columns of a catalogue file, found by their headings.
class Headings {
 public:
  static std::optional<Headings> in(std::string_view line) {
    for (const char separator : cell_separators) {
      Headings headings(separator);
      for (const std::string& cell : split_cells(line, separator).texts) headings.keys_.push_back(statistic_key(cell));
      const bool says_something = headings.has("direction") || headings.has("role");
      if (headings.has("driver") && headings.has("reportedname") && says_something) return headings;
    }
    return std::nullopt;
  }

  std::vector<std::string> split(std::string_view line) const { return split_cells(line, separator_).texts; }
  std::string cell(const std::vector<std::string>& row, std::string_view key) const {
    const auto index = static_cast<size_t>(std::ranges::find(keys_, key) - keys_.begin());
    return has(key) && index < row.size() ? row[index] : "";
  }

 private:
  explicit Headings(char separator) : separator_(separator) {}
  bool has(std::string_view key) const { return std::ranges::find(keys_, key) != keys_.end(); }

  char separator_;
  std::vector<std::string> keys_;
};

StatisticInfo entry_from(const Headings& headings, const std::vector<std::string>& row) {
  StatisticInfo entry{.driver = to_lower(headings.cell(row, "driver")),
                      .reported = headings.cell(row, "reportedname"),
                      .name = headings.cell(row, "displayname"),
                      .key = statistic_key(headings.cell(row, "sameas"))};
  if (entry.driver.empty() || entry.reported.empty()) throw Error("a row needs a driver and a reported name");
  const std::string role = headings.cell(row, "role");
  if (!role.empty()) entry.role = meaning_of(role_words, "role", role);
  if (const std::string direction = headings.cell(row, "direction"); !direction.empty() || role.empty()) {
    entry.direction = meaning_of(direction_words, "direction", direction);
  } else if (entry.role == Role::Occupancy) {
    entry.direction = Direction::More;
  }
  if (entry.role != Role::None && !is_summed(entry.direction)) {
    throw Error("a statistic with a role needs the direction 'less' or 'more'");
  }
  if (const std::string type = headings.cell(row, "type"); !type.empty()) {
    entry.type = meaning_of(type_words, "type", type);
  }
  return entry;
}

}  // namespace

std::string_view name_of(Role role) { return std::ranges::find(role_words, role, &Word<Role>::meaning)->spelling; }

Catalogue Catalogue::load(const Path& extension) {
  Catalogue catalogue;
  catalogue.read(built_in_table, "the built-in catalogue", true);
  if (!extension.empty()) catalogue.extend(read_file(extension), extension.native());
  return catalogue;
}

void Catalogue::extend(std::string_view table, std::string_view source) { read(table, source, false); }

void Catalogue::read(std::string_view table, std::string_view source, bool built_in) {
  require_utf8(table, source);
  std::optional<Headings> headings;
  size_t number = 0;
  const char line_end = table.find('\n') == std::string_view::npos ? '\r' : '\n';
  const std::string text = with_plain_spaces(without_byte_order_mark(table));
  for (const std::string_view line : split(text, line_end)) {
    ++number;
    if (trim(line).starts_with('#')) continue;
    if (!headings) {
      headings = Headings::in(line);
      continue;
    }
    const std::vector<std::string> cells = headings->split(line);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    try {
      put({.info = entry_from(*headings, cells),
           .place = built_in ? "" : fmt::format("{}, line {}", source, number),
           .is_built_in = built_in,
           .states_direction = !headings->cell(cells, "direction").empty(),
           .states_role = built_in || !headings->cell(cells, "role").empty()},
          headings->cell(cells, "after"));
    } catch (const Error& error) {
      throw Error("{}, line {}: {}", source, number, error.what());
    }
  }
  if (!headings) {
    throw Error("{}: no header names the columns 'driver', 'reported name', and 'direction' or 'role'", source);
  }
  by_name_.clear();
  for (size_t i = 0; i < rows_.size(); ++i) {
    rows_[i].info.order = i;
    by_name_.emplace(to_lower(rows_[i].info.reported), i);
  }
}

void Catalogue::put(Row row, std::string_view after) {
  StatisticInfo& entry = row.info;
  auto place = std::ranges::find_if(rows_, [&](const Row& known) {
    return known.info.reported == entry.reported && known.info.driver == entry.driver;
  });
  if (place == rows_.end() && !row.is_built_in) {
    place = std::ranges::find_if(rows_, [&](const Row& known) {
      return known.info.driver == entry.driver && equal_but_for_case(known.info.reported, entry.reported);
    });
  }
  if (place != rows_.end()) {
    const StatisticInfo& known = place->info;
    entry.reported = known.reported;
    if (entry.name.empty()) entry.name = known.name;
    if (entry.key.empty()) entry.key = known.key;
    if (!entry.type) entry.type = known.type;
    if (!row.states_direction && (is_summed(known.direction) || entry.role == Role::None)) {
      entry.direction = known.direction;
    }
    if (!row.states_role && is_summed(entry.direction)) entry.role = known.role;
    row.states_direction |= place->states_direction;
    row.states_role |= place->states_role;
    row.is_built_in = place->is_built_in;
    place = rows_.erase(place);
  }
  if (entry.name.empty()) entry.name = entry.reported;
  if (entry.key.empty()) entry.key = statistic_key(entry.name);
  if (!after.empty()) {
    place = std::ranges::find_if(rows_, [&](const Row& known) {
      return known.info.driver == entry.driver && statistic_key(known.info.name) == statistic_key(after);
    });
    if (place == rows_.end()) throw Error("{} has no statistic '{}' to put it after", entry.driver, after);
    ++place;
  }
  rows_.insert(place, std::move(row));
}

}  // namespace fossilstat
