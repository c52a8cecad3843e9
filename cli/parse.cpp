#include "cli/parse.h"

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

namespace po = boost::program_options;

po::options_description description_of(const Subcommand& command) {
  constexpr unsigned line_length = 110;
  po::options_description description("Options", line_length, line_length * 2 / 3);
  for (const Option& option : command.options) {
    const char* name = option.name.c_str();
    const char* help = option.help.c_str();
    if (option.takes == Takes::Nothing) {
      description.add_options()(name, help);
    } else if (option.takes == Takes::One) {
      description.add_options()(name, po::value<std::string>()->value_name(option.value_name), help);
    } else {
      auto* value = po::value<std::vector<std::string>>()->value_name(option.value_name);
      if (option.takes != Takes::Repeated) value->multitoken();
      if (option.takes == Takes::Any) value->zero_tokens();
      description.add_options()(name, value, help);
    }
  }
  description.add_options()("help,h", "print this help");
  return description;
}

Arguments split_words(const Subcommand& command, const std::vector<std::string>& words) {
  const po::options_description description = description_of(command);
  // An abbreviation that works today would break when an option is added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::parsed_options parsed = po::command_line_parser(words).options(description).style(style).run();
  po::variables_map checked;
  po::store(parsed, checked);

  std::vector<std::string> operands;
  std::vector<Arguments::Given> options;
  for (const po::option& option : parsed.options) {
    if (option.position_key >= 0) {
      operands.push_back(option.value.front());
    } else {
      options.push_back({option.string_key, option.value});
    }
  }
  return {std::move(operands), std::move(options)};
}

}  // namespace

Arguments parse_arguments(const Subcommand& command, const std::vector<std::string>& words) {
  try {
    Arguments arguments = split_words(command, words);
    const size_t count = arguments.operands().size();
    if (!arguments.has("help") && (count < command.least_operands || count > command.most_operands)) {
      const auto greedy = std::ranges::find_if(arguments.options(),
                                               [](const Arguments::Given& given) { return given.values.size() > 1; });
      const std::string advice = count < command.least_operands && greedy != arguments.options().end()
                                     ? fmt::format("--{} took all the words after it; put it last", greedy->name)
                                     : fmt::format("see 'fossilstat {} --help'", command.name);
      throw Error("usage: fossilstat {} {}\n{}", command.name, command.operands, advice);
    }
    return arguments;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    names.reserve(command.options.size());
    for (const Option& option : command.options) names.push_back("--" + long_name(option));
    throw Error("{} has no option '{}'{}", command.name, error.get_option_name(),
                suggestion(error.get_option_name(), names));
  } catch (const po::error& error) {
    throw Error("{}; see 'fossilstat {} --help'", error.what(), command.name);
  }
}

std::string describe_options(const Subcommand& command) {
  std::ostringstream text;
  text << description_of(command);
  return text.str();
}

}  // namespace fossilstat::cli
