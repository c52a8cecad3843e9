#include "cli/command.h"

#include <algorithm>
#include <cstdlib>

#include "ci/config/config.h"
#include "core/error.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat::cli {

bool Arguments::has(std::string_view name) const {
  return std::ranges::find(options_, name, &Given::name) != options_.end();
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = texts(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  std::vector<std::string> values;
  for (const Given& given : options_) {
    if (given.name == name) values.insert(values.end(), given.values.begin(), given.values.end());
  }
  return values;
}

std::optional<uint64_t> Arguments::integer(std::string_view name, uint64_t least, uint64_t most) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::optional<uint64_t> number = parse_number<uint64_t>(*value);
  if (!number || *number < least || *number > most) {
    throw Error("--{} takes a whole number from {} to {}, not '{}'", name, least, most, *value);
  }
  return number;
}

std::optional<double> Arguments::real(std::string_view name, double least, double most) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::optional<double> number = parse_number<double>(*value);
  if (!number || !(*number >= least && *number <= most)) {
    throw Error("--{} takes a number from {} to {}, not '{}'", name, least, most, *value);
  }
  return number;
}

std::vector<Option> operator+(std::vector<Option> options, const std::vector<Option>& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

std::vector<Option> database_options() {
  return {{"db", Takes::One, "FILE",
           "the results database (default: $FOSSILSTAT_DB, else fossilstat.toml's, else fossilstat.db)"}};
}

Path database_path(const Arguments& arguments) {
  if (const std::optional<std::string> typed = arguments.text("db")) {
    if (typed->empty()) throw Error("--db names no file");
    // Spelt so, it is repeated in the commands that we print, where the default may be another file.
    return *typed == default_database ? "./" + *typed : *typed;
  }
  if (const char* variable = std::getenv("FOSSILSTAT_DB"); variable != nullptr && *variable != '\0') return variable;
  const ci::Config config = ci::find_config();
  if (!config.database.empty()) return config.database;
  if (config.file.empty()) return default_database;
  return (config.file.parent_path() / default_database).lexically_proximate(std::filesystem::current_path());
}

void refuse_overwriting_inputs(const Arguments& arguments, const std::vector<std::string>& options) {
  std::vector<std::string> inputs = arguments.operands();
  inputs.insert(inputs.end(), {database_path(arguments), arguments.text("policy").value_or("")});
  for (const std::string& option : options) {
    for (const std::string& input : inputs) {
      if (std::error_code missing; std::filesystem::equivalent(arguments.text(option).value_or(""), input, missing)) {
        throw Error("--{} would overwrite the input {}", option, input);
      }
    }
  }
}

Path corpus_output(const Arguments& arguments) {
  if (!arguments.has("output")) throw Error("name the archive to write with -o FILE");
  refuse_overwriting_inputs(arguments, {"output"});
  return *arguments.text("output");
}

}  // namespace fossilstat::cli
