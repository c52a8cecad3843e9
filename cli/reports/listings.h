#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "report/explain/explanation.h"
#include "report/render.h"

// What the commands that print listings share.
namespace fossilstat::cli {

// The stored listings of the runs in `database`, or else compiled now by `jobs` workers; 0 for one per core.
ListingSource listing_source(const Path& database, unsigned jobs = 0);

// --listing, and the name that it gives in lower case.
Option listing_option(std::string help);
std::string read_listing(const Arguments& arguments, std::string_view usual = assembly_listing);

// --unified, --side-by-side, --context and --width.
std::vector<Option> diff_style_options();
DiffStyle read_diff_style(const Arguments& arguments);

}  // namespace fossilstat::cli
