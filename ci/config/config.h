#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/compiler_table.h"
#include "core/file.h"
#include "core/run_info.h"

namespace fossilstat::ci {

// The [build] table: how to build a checkout, and where its compiler then is. In its texts, {source} stands for the
// checkout, {build} for its build folder and {config} for the folder of fossilstat.toml.
struct BuildRecipe {
  using Commands = std::vector<std::vector<std::string>>;

  Path repository;     // empty for the one that holds the working folder
  Path folder;         // the user's build folder, or one for our checkout and its build; empty for one in .git
  Commands configure;  // run once in a new build folder
  Commands commands;   // run for each revision
  std::map<std::string, std::string> environment;  // of those commands

  // Relative paths among these start at the checkout.
  std::string icd;
  std::string worker;
  std::vector<std::string> preloads;

  // Whether that compiler would use what is built.
  bool reaches(const CompilerSettings& settings) const;
};

// What fossilstat.toml says. Options and $FOSSILSTAT_DB win over it. Paths are absolute, and whatever it leaves out
// is empty.
struct Config {
  Path file;
  std::vector<Path> corpus;
  Path database;
  Path policy;
  Path catalogue;

  CompilerSettings compiler;  // its gpu is the first of `gpus`
  std::vector<std::string> gpus;
  std::optional<unsigned> jobs;
  std::optional<double> timeout_seconds;
  std::string memory_limit;  // as --memory-limit takes it

  std::optional<BuildRecipe> build;
};

// Throws Error, naming the line, for an unknown key or a bad value.
Config read_config(const Path& file);

// The file that $FOSSILSTAT_CONFIG names, or else the nearest fossilstat.toml in `folder` or above it. An empty Config
// when there is none, or when that variable is "none".
Config find_config(const Path& folder = std::filesystem::current_path());

}  // namespace fossilstat::ci
