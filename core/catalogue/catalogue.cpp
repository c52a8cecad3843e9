#include "core/catalogue/catalogue.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "core/catalogue/cells.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view built_in_table =
#include "core/catalogue/statistics.inc"
    ;

constexpr std::string_view any_driver = "*";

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
      if (headings.has("driver") && headings.has("reportedname") && headings.has("direction")) return headings;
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
                      .name = headings.cell(row, "displayname")};
  if (entry.driver.empty() || entry.reported.empty()) throw Error("a row needs a driver and a reported name");
  entry.direction = meaning_of(direction_words, "direction", headings.cell(row, "direction"));
  if (const std::string type = headings.cell(row, "type"); !type.empty()) {
    entry.type = meaning_of(type_words, "type", type);
  }
  entry.key = statistic_key(headings.cell(row, "sameas"));
  return entry;
}

std::string_view family_of(std::string_view driver) { return driver.substr(0, driver.find('-')); }

}  // namespace

std::string statistic_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  return key;
}

Catalogue Catalogue::load(const Path& extension) {
  Catalogue catalogue;
  catalogue.extend(built_in_table, "the built-in catalogue");
  if (!extension.empty()) catalogue.extend(read_file(extension), extension.native());
  return catalogue;
}

void Catalogue::extend(std::string_view table, std::string_view source) {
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
    const std::vector<std::string> row = headings->split(line);
    if (std::ranges::all_of(row, &std::string::empty)) continue;
    try {
      put(entry_from(*headings, row), headings->cell(row, "after"));
    } catch (const Error& error) {
      throw Error("{}, line {}: {}", source, number, error.what());
    }
  }
  if (!headings) throw Error("{}: no header names the columns 'driver', 'reported name' and 'direction'", source);
  for (size_t i = 0; i < entries_.size(); ++i) entries_[i].order = i;
}

void Catalogue::put(StatisticInfo entry, std::string_view after) {
  auto place = std::ranges::find_if(entries_, [&](const StatisticInfo& known) {
    return known.reported == entry.reported && known.driver == entry.driver;
  });
  if (place != entries_.end()) {
    if (entry.name.empty()) entry.name = place->name;
    if (entry.key.empty()) entry.key = place->key;
    if (!entry.type) entry.type = place->type;
    place = entries_.erase(place);
  }
  if (entry.name.empty()) entry.name = entry.reported;
  if (entry.key.empty()) entry.key = statistic_key(entry.name);
  if (!after.empty()) {
    place = std::ranges::find_if(entries_, [&](const StatisticInfo& known) {
      return known.driver == entry.driver && statistic_key(known.name) == statistic_key(after);
    });
    if (place == entries_.end()) throw Error("{} has no statistic '{}' to put it after", entry.driver, after);
    ++place;
  }
  entries_.insert(place, std::move(entry));
}

const StatisticInfo* Catalogue::find(std::string_view driver, std::string_view reported) const {
  const StatisticInfo* near = nullptr;
  for (const StatisticInfo& entry : entries_) {
    if (entry.driver != driver) continue;
    if (entry.reported == reported) return &entry;
    if (equal_but_for_case(entry.reported, reported)) near = &entry;
  }
  return near;
}

ptrdiff_t Catalogue::count_known(std::string_view driver, std::span<const std::string> reported) const {
  return std::ranges::count_if(reported, [&](const std::string& name) { return find(driver, name) != nullptr; });
}

std::vector<std::string> Catalogue::best_drivers(std::string_view family, std::span<const std::string> reported) const {
  const auto in_family = [&](const StatisticInfo& entry) { return family_of(entry.driver) == family; };
  const bool restricted = std::ranges::any_of(entries_, in_family);
  std::vector<std::string> best;
  std::set<std::string_view> seen = {any_driver, log_driver};
  ptrdiff_t most = restricted ? 0 : 1;
  for (const StatisticInfo& entry : entries_) {
    if ((restricted && !in_family(entry)) || !seen.insert(entry.driver).second) continue;
    const ptrdiff_t known = count_known(entry.driver, reported);
    if (known > most) best.clear();
    most = std::max(most, known);
    if (known == most) best.push_back(entry.driver);
  }
  return best;
}

std::string Catalogue::driver_for(std::string_view family, std::span<const std::string> reported) const {
  // The built-in compiler reports what RADV does.
  const std::vector<std::string> best = best_drivers(family == "builtin" ? "radv" : family, reported);
  return best.empty() ? "" : best.front();
}

std::string Catalogue::guess_family(std::span<const std::string> reported) const {
  std::set<std::string> families;
  for (const std::string& driver : best_drivers("", reported)) {
    // A driver that the catalogue lacks is bound to share a name or two with one that it has.
    if (2 * count_known(driver, reported) >= std::ssize(reported)) families.emplace(family_of(driver));
  }
  return families.size() == 1 ? *families.begin() : "";
}

StatisticInfo Catalogue::describe(std::string_view driver, std::string_view reported) const {
  // An exported log is a CSV file with a log's names.
  for (const std::string_view owner : {driver, family_of(driver), any_driver, log_driver}) {
    if (const StatisticInfo* entry = find(owner, reported)) return *entry;
  }
  const bool identifies = to_lower(reported).find(" hash") != std::string::npos;
  return {.driver = std::string(driver),
          .reported = std::string(reported),
          .name = std::string(reported),
          .key = statistic_key(reported),
          .direction = identifies ? Direction::Identifier : Direction::Less};
}

bool Catalogue::knows(std::string_view name) const {
  return std::ranges::any_of(entries_, [&](const StatisticInfo& entry) { return entry.is_called(name); });
}

bool StatisticInfo::is_called(std::string_view typed) const {
  const std::string wanted = typed == "inst" ? "instrs" : statistic_key(typed);
  return wanted == key || statistic_key(typed) == statistic_key(name) || wanted == statistic_key(reported);
}

}  // namespace fossilstat
