#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/run_info.h"

// The compilers that --compiler names. It lies here, and not in compiler/, as reports need it too.
namespace fossilstat {

enum class Api : uint8_t { Builtin, Vulkan, Gl };

struct GpuRow {
  std::string_view spellings;  // in lower case, joined by '/', the usual one first
  std::string_view title;      // as its developers write it, if not the usual spelling with a capital
  std::string_view value;      // for the shim's variable, if not a spelling
};

// How to read a GL driver's words. The texts are regular expressions.
struct GlRow {
  std::string_view renderer;  // found in GL_RENDERER; its group is the GPU
  bool is_fallback = false;   // Mesa turns to it when a GPU's own driver does not start
  // Whole lines of what it prints under its listing_variables. With no start, a shader's whole output is one block.
  std::string_view assembly_start;
  std::string_view assembly_end;
  std::string_view assembly_line;  // within a block; its group is kept
};

struct CompilerRow {
  std::string_view name;
  Api api = Api::Vulkan;
  std::string_view label;                   // in messages
  std::string_view statistics;              // the catalogue's driver whose statistics it reports, if not its own
  std::string_view block_title = "Foz-DB";  // before the GPU's name
  bool block_has_totals = false;            // its developers paste "Totals:" too
  int driver_id = 0;                        // VkDriverId
  std::string_view manifest;                // how the names of its ICD files begin
  std::string_view variables;               // NAME=VALUE, between spaces: set unless the user has set them
  std::string_view listing_variables;       // likewise, for a driver that only prints its listings: flags to add
  GlRow gl;

  // The rest is for a driver that can act as a GPU which is not there.
  std::string_view device_mark;              // what stands before the GPU in a device's name
  std::string_view shim;                     // the library to preload
  std::string_view shim_tools = "drm-shim";  // the option of Mesa's that builds it
  std::string_view gpu_variable;             // tells the shim which GPU
  std::string_view force_variable;           // tells a driver that needs no shim
  std::string_view refusals;                 // what the driver or its shim prints of a GPU that it lacks, joined by '|'
  std::string_view gpu_prefix;               // people write it before a GPU's number, and the shim does not
  std::string_view default_gpu;
  std::span<const GpuRow> gpus;  // a newer driver may have more

  bool imitates_gpus() const { return !shim.empty(); }
  bool knows(std::string_view gpu) const;
  // `gpu`, and then its other names.
  std::vector<std::string> spellings_of(std::string_view gpu) const;
  std::string usual_spelling(std::string_view gpu) const;
  // "Navi21", "Lunar Lake", "a750"
  std::string title_of(std::string_view gpu) const;
  // What to try in its variables, as versions of the driver differ.
  std::vector<std::string> values_for(std::string_view gpu) const;
  // In their usual spellings.
  std::vector<std::string> known_gpus() const;
  // "navi21" from "AMD Radeon RX 6800 (RADV NAVI21)". Empty when the name does not tell.
  std::string gpu_in(std::string_view device_name) const;
};

std::span<const CompilerRow> compiler_rows();
// The variables in a row's field.
std::map<std::string, std::string> variables_in(std::string_view field);
// Those of the row, or for a row that takes any driver, those of all its API's rows.
std::map<std::string, std::string> listing_variables(const CompilerRow& row);

std::vector<std::string> compiler_names();  // the default one first
std::vector<std::string> compiler_names(Api api);

// The compiler that is named, or else the one that the other settings imply. Throws Error for an unknown name.
const CompilerRow& compiler_for(const CompilerSettings& settings);
// The row of a run's driver, or else the one for any Vulkan driver.
const CompilerRow& compiler_of_family(std::string_view family);

// Whether the word, in lower case, names another compiler than `family` whose GPUs may have the same names.
bool names_another_compiler(std::string_view word, std::string_view family);

inline Api api_of(const RunInfo& run) {
  return run.origin == RunOrigin::Log ? Api::Gl : compiler_of_family(run.settings.compiler).api;
}
// Whether a user means the run's GPU by `typed`, in any of its spellings.
inline bool is_for_gpu(const RunInfo& run, std::string_view typed) {
  return run.compiler.gpu == typed || compiler_of_family(run.compiler.family).usual_spelling(typed) == run.compiler.gpu;
}

// Whether its items are GL programs, which go by their file, rather than pipelines, which go by their hash.
inline bool holds_programs(const RunInfo& run) { return api_of(run) == Api::Gl; }
inline const char* item_noun(const RunInfo& run) { return holds_programs(run) ? "program" : "pipeline"; }

}  // namespace fossilstat
