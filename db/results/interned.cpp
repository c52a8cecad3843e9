#include "db/results/interned.h"

#include <fmt/core.h>

namespace fossilstat {

InternedTexts::InternedTexts(Database& database, std::string_view table, std::string_view column)
    : database_(database),
      find_(database, fmt::format("SELECT id FROM {} WHERE {} = ?", table, column)),
      insert_(database, fmt::format("INSERT INTO {} ({}) VALUES (?)", table, column)),
      read_(database, fmt::format("SELECT {} FROM {} WHERE id = ?", column, table)) {}

int64_t InternedTexts::id_of(const std::string& text) {
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  const std::optional<int64_t> stored = find_.first_integer(text);
  if (!stored) insert_.run(text);
  return ids_[text] = stored.value_or(database_.last_id());
}

const std::string& InternedTexts::text_of(int64_t id) {
  if (const auto known = texts_.find(id); known != texts_.end()) return known->second;
  if (!read_.with(id).next()) database_.damaged("a result refers to a missing name");
  const std::string& text = texts_[id] = read_.text(0);
  read_.reset();
  return text;
}

}  // namespace fossilstat
