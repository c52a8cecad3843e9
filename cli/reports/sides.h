#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "report/render.h"

// What the commands that compare runs share.
namespace fossilstat::cli {

// --db and --catalogue.
std::vector<Option> side_options();
// Extended by the file that --catalogue, $FOSSILSTAT_CATALOGUE or fossilstat.toml names.
Catalogue read_catalogue(const Arguments& arguments);

// --apps, --stats, --stage and --unique.
std::vector<Option> selection_options();
Selection read_selection(const Arguments& arguments);
// The values of an option, each of which may be a list with commas.
std::vector<std::string> read_list(const Arguments& arguments, std::string_view name);

// Compares each pair of `sides`, or a single one with itself. A side is a run, a baseline's name or a file.
std::vector<Comparison> compare_sides(const Arguments& arguments, std::span<const std::string> sides,
                                      const Selection& selection = {});

// find_shaders, but of a pipeline that several archives hold only the first. A note names the others.
std::vector<const Shader*> named_shaders(const Comparison& comparison, std::string_view name);

// -o, and a writer to the file that an option names or to standard output. It refuses to overwrite an input.
std::vector<Option> output_options();
void write_output(const Arguments& arguments, std::string_view text, std::string_view option = "output");

}  // namespace fossilstat::cli
