#pragma once

#include <string>
#include <unordered_map>

#include "db/results/sqlite.h"

namespace fossilstat {

// A table of distinct strings. It remembers what it has seen, so it must not outlive its transaction.
class InternedTexts {
 public:
  InternedTexts(Database& database, std::string_view table, std::string_view column);

  int64_t id_of(const std::string& text);  // adds it when new
  const std::string& text_of(int64_t id);

 private:
  Database& database_;
  Statement find_;
  Statement insert_;
  Statement read_;
  std::unordered_map<std::string, int64_t> ids_;
  std::unordered_map<int64_t, std::string> texts_;
};

}  // namespace fossilstat
