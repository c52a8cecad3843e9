#include "ci/config/toml_table.h"

#include <toml++/toml.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr size_t largest_toml_file = 1 << 20;
// The parser limits nested values, but recurses freely over the parts of a dotted key.
constexpr size_t most_dots_in_a_toml_line = 1000;

std::string read_toml_text(const Path& file) {
  std::string text(largest_toml_file + 1, '\0');
  text.resize(read_up_to(open_for_reading(file).get(), text.data(), text.size(), file.string()));
  if (text.size() > largest_toml_file) throw Error("{}: larger than the 1 MiB that settings may take", file.string());
  if (text.find('\0') != std::string::npos) throw Error("{}: not UTF-8 text; save it as UTF-8", file.string());
  for (const std::string_view line : split(text, '\n')) {
    if (static_cast<size_t>(std::ranges::count(line, '.')) > most_dots_in_a_toml_line) {
      throw Error("{}: a line has more than {} dots; break it up", file.string(), most_dots_in_a_toml_line);
    }
  }
  return text;
}

std::optional<std::vector<std::string>> texts_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return std::vector{text->get()};
  if (!node.is_array()) return std::nullopt;
  std::vector<std::string> texts;
  for (const toml::node& element : *node.as_array()) {
    if (!element.is_string()) return std::nullopt;
    texts.push_back(element.as_string()->get());
  }
  return texts;
}

}  // namespace

struct TomlTable::State {
  std::string file;
  std::shared_ptr<const toml::table> document;
  const toml::table* table = nullptr;

  TomlTable child(const toml::table* inner) const {
    return TomlTable(std::make_shared<State>(State{file, document, inner}));
  }
};

TomlTable TomlTable::read(const Path& file) {
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(read_toml_text(file)));
    return TomlTable(std::make_shared<State>(State{file.string(), document, document.get()}));
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: not valid TOML: {}", file.string(), error.source().begin.line, error.description());
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> keys;
  for (const auto& entry : *state_->table) keys.emplace_back(entry.first.str());
  return keys;
}

bool TomlTable::has(std::string_view key) const { return state_->table->contains(key); }

bool TomlTable::is_table(std::string_view key) const { return (*state_->table)[key].is_table(); }

void TomlTable::allow_only(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string hint = suggestion(key, known);
    throw Error("{}: unknown key '{}'{}", place(key), printable(key),
                hint.empty() ? "; this table takes " + join(known, ", ") : hint);
  }
}

std::optional<std::string> TomlTable::text(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) fail(key, "must be text in quotes");
  return node->as_string()->get();
}

std::optional<bool> TomlTable::boolean(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) fail(key, "must be true or false, without quotes");
  return node->as_boolean()->get();
}

std::optional<double> TomlTable::number(std::string_view key, double least, double most) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  const std::optional<double> value = node->is_number() ? node->value<double>() : std::nullopt;
  if (!value || !(*value >= least && *value <= most)) {
    fail(key, fmt::format("must be a number from {} to {}, without quotes", least, most));
  }
  return value;
}

std::optional<int64_t> TomlTable::integer(std::string_view key, int64_t least, int64_t most) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  const auto* value = node->as_integer();
  if (value == nullptr || value->get() < least || value->get() > most) {
    fail(key, fmt::format("must be a whole number from {} to {}, without quotes", least, most));
  }
  return value->get();
}

std::optional<std::string> TomlTable::scalar(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  if (const auto* value = node->as_integer()) return std::to_string(value->get());
  if (const auto* value = node->as_floating_point()) return fmt::format("{}", value->get());
  if (const auto* value = node->as_boolean()) return value->get() ? "true" : "false";
  return text(key);
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return {};
  const std::optional<std::vector<std::string>> texts = texts_of(*node);
  if (!texts) fail(key, "must be text in quotes, or a list of such");
  return *texts;
}

std::vector<std::vector<std::string>> TomlTable::text_lists(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return {};
  constexpr std::string_view expected =
      R"(must be a list of words such as ["ninja", "-C", "{build}"], or a list of such lists)";
  if (!node->is_array()) fail(key, expected);
  if (node->as_array()->empty()) return {};
  if (const auto words = texts_of(*node)) return {*words};
  std::vector<std::vector<std::string>> lists;
  for (const toml::node& element : *node->as_array()) {
    const auto words = element.is_array() ? texts_of(element) : std::nullopt;
    if (!words || words->empty()) fail(key, expected);
    lists.push_back(*words);
  }
  return lists;
}

std::optional<TomlTable> TomlTable::table(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) fail(key, "must be a table");
  return state_->child(node->as_table());
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) return {};
  if (node->is_table()) return {state_->child(node->as_table())};
  if (!node->is_array()) fail(key, "must be a list of tables");
  std::vector<TomlTable> tables;
  for (const toml::node& element : *node->as_array()) {
    if (!element.is_table()) fail(key, "must be a list of tables");
    tables.push_back(state_->child(element.as_table()));
  }
  return tables;
}

std::string TomlTable::place(std::string_view key) const {
  const toml::node* node = state_->table->get(key);
  return fmt::format("{}:{}", state_->file, (node != nullptr ? node : state_->table)->source().begin.line);
}

void TomlTable::fail(std::string_view key, std::string_view message) const {
  throw Error("{}: '{}' {}", place(key), printable(key), message);
}

}  // namespace fossilstat::ci
