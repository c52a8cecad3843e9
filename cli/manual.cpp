#include "cli/manual.h"

#include <fmt/core.h>

#include "cli/help.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

constexpr std::string_view manual_opening = R"(.TH FOSSILSTAT 1 "" "fossilstat )" FOSSILSTAT_VERSION R"("
.SH NAME
fossilstat \- replay captured Vulkan pipelines and compare shader statistics
.SH SYNOPSIS
.B fossilstat
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
.B fossilstat
replays Fossilize archives through its own RDNA2 compiler or a Vulkan driver, stores each shader's statistics in SQLite,
and compares two runs.
Results go to standard output, and progress and warnings to standard error.
)";

constexpr std::string_view manual_closing = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Done and stored, with bad news: a crash, a time-out, a compile error or a regression.
.TP
.B 2
The job could not be done.
.SH ENVIRONMENT
.TP
.B FOSSILSTAT_DB
The database when there is no
.BR \-\-db .
Without it, that is the one that
.I fossilstat.toml
names, or else
.I fossilstat.db
beside that file or in the working folder.
.TP
.B FOSSILSTAT_CONFIG
Another file to read in place of
.IR fossilstat.toml ,
or
.BR none .
.TP
.B FOSSILSTAT_CATALOGUE
The table of statistics when there is no
.BR \-\-catalogue .
.TP
.B NO_COLOR
Switches colour off.
.SH FILES
.TP
.I fossilstat.toml
Defaults, in the working folder or above it.
.TP
.I PREFIX/share/fossilstat
Sample archives and CI templates.
.TP
.I PREFIX/share/doc/fossilstat
The full manual.
)";

std::string roff_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool starts_line = escaped.empty() || escaped.back() == '\n';
    if (starts_line && letter == '.') escaped += "\\&";
    if (letter == '\\') {
      escaped += "\\e";
    } else if (letter == '-') {
      escaped += "\\-";
    } else if (letter == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string manual_section(const Subcommand& command) {
  std::string text =
      fmt::format(".SS fossilstat {} {}\n{}.\n", command.name, roff_text(command.operands), roff_text(command.summary));
  if (!command.description.empty()) text += roff_text(command.description) + "\n";
  for (const Option& option : command.options) {
    const std::vector<std::string_view> names = split(option.name, ',');
    const std::string flags = (names.size() > 1 ? fmt::format("-{}, --", names[1]) : "--") + long_name(option);
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff_text(flags), roff_text(option.value_name),
                        roff_text(option.help));
  }
  return text + fmt::format(".PP\n.EX\n{}\n.EE\n", roff_text(join(command.examples, "\n")));
}

}  // namespace

std::string manual_page() {
  std::string page(manual_opening);
  for (const CommandGroup& group : command_groups()) {
    page += fmt::format(".SH \"COMMANDS: {}\"\n", group.title);
    for (const Subcommand& command : group.commands) page += manual_section(command);
  }
  return page.append(manual_closing);
}

}  // namespace fossilstat::cli
