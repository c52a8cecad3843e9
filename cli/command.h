#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"

namespace fossilstat::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_bad_news = 1;
inline constexpr int exit_could_not = 2;  // main gives this for any exception

enum class Takes : uint8_t {
  Nothing,   // --force
  One,       // --db FILE
  Repeated,  // --env A=1 --env B=2
  Several,   // --stats Instrs VGPRs
  Any,       // as Several, or with no value at all
};

// One table of these drives parsing, --help, the manual page and shell completion.
struct Option {
  std::string name;  // "db", or "num-threads,j" with a short form
  Takes takes = Takes::Nothing;
  std::string value_name;  // "FILE"
  std::string help;
  std::vector<std::string> choices;  // for completion, where there are only a few
};

// "num-threads", for "num-threads,j".
inline std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

// What the user typed, checked against a subcommand's table. Options go by their long names.
class Arguments {
 public:
  struct Given {
    std::string name;
    std::vector<std::string> values;
  };

  Arguments(std::vector<std::string> operands, std::vector<Given> options)
      : operands_(std::move(operands)), options_(std::move(options)) {}

  const std::vector<std::string>& operands() const { return operands_; }
  const std::vector<Given>& options() const { return options_; }  // in the order typed

  bool has(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  // These throw Error, naming the option, for anything but a number in [least, most].
  std::optional<uint64_t> integer(std::string_view name, uint64_t least = 0, uint64_t most = UINT32_MAX) const;
  std::optional<double> real(std::string_view name, double least, double most) const;

 private:
  std::vector<std::string> operands_;
  std::vector<Given> options_;
};

inline constexpr size_t any_number = SIZE_MAX;

struct Subcommand {
  std::string name;
  std::string operands;  // for the usage line: "NAME PATH..."
  size_t least_operands = 0;
  size_t most_operands = 0;
  std::string summary;      // one line
  std::string description;  // optional paragraphs
  std::vector<Option> options;
  std::vector<std::string> examples;  // whole command lines; at least one
  int (*run)(const Arguments&) = nullptr;
};

// `options` followed by `more`.
std::vector<Option> operator+(std::vector<Option> options, const std::vector<Option>& more);

// --db, and the file that it, $FOSSILSTAT_DB, fossilstat.toml or the default names.
std::vector<Option> database_options();
Path database_path(const Arguments& arguments);

// Throws Error when the file that one of these options names is an operand, the policy or the database.
void refuse_overwriting_inputs(const Arguments& arguments, const std::vector<std::string>& options);

// The archive that -o names. Throws Error when there is none, or when writing it would destroy an input.
Path corpus_output(const Arguments& arguments);

// Each is in a file of its name. help.cpp lists them.
Subcommand run_command();
Subcommand runs_command();
Subcommand failures_command();
Subcommand debug_command();
Subcommand reduce_command();
Subcommand rm_command();
Subcommand merge_command();
Subcommand worker_command();
Subcommand report_command();
Subcommand show_command();
Subcommand diff_command();
Subcommand explain_command();
Subcommand export_command();
Subcommand import_command();
Subcommand ab_command();
Subcommand series_command();
Subcommand bisect_command();
Subcommand execute_command();
Subcommand time_command();
Subcommand gate_command();
Subcommand history_command();
Subcommand info_command();
Subcommand pack_command();
Subcommand extract_command();
Subcommand passes_command();
Subcommand compile_command();

}  // namespace fossilstat::cli
