#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"

namespace fossilstat::ci {

// One table of a TOML file. A missing key gives nothing; a value of the wrong kind is an Error that names the file,
// the line and the key.
class TomlTable {
 public:
  static TomlTable read(const Path& file);

  std::vector<std::string> keys() const;
  bool has(std::string_view key) const;
  bool is_table(std::string_view key) const;
  // Refuses any other key, suggesting one of these.
  void allow_only(const std::vector<std::string>& known) const;

  std::optional<std::string> text(std::string_view key) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::optional<double> number(std::string_view key, double least, double most) const;
  std::optional<int64_t> integer(std::string_view key, int64_t least, int64_t most) const;
  // Text, or a number or boolean as text.
  std::optional<std::string> scalar(std::string_view key) const;
  // A list of texts. One text counts as a list of one.
  std::vector<std::string> texts(std::string_view key) const;
  // A list of lists of texts. One list of texts counts as a list of one.
  std::vector<std::vector<std::string>> text_lists(std::string_view key) const;
  std::optional<TomlTable> table(std::string_view key) const;
  // [[key]]. One [key] counts as a list of one.
  std::vector<TomlTable> tables(std::string_view key) const;

  // "FILE:LINE" of the key, or of the table when it has no such key.
  std::string place(std::string_view key = {}) const;
  [[noreturn]] void fail(std::string_view key, std::string_view message) const;

 private:
  struct State;
  explicit TomlTable(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace fossilstat::ci
