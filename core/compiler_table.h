#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/run_info.h"

// The compilers that --compiler names. It lies here, and not in compiler/, as reports need it too.
namespace fossilstat {

enum class Api : uint8_t { Builtin, Vulkan };

struct CompilerRow {
  std::string_view name;
  Api api = Api::Vulkan;
  std::string_view label;                   // in messages
  std::string_view statistics;              // the catalogue's driver whose statistics it reports, if not its own
  std::string_view block_title = "Foz-DB";  // before the GPU's name

  // The rest is for a driver that can act as a GPU which is not there.
  std::string_view manifest;        // how the names of its ICD files begin
  std::string_view device_mark;     // what stands before the GPU in a device's name
  std::string_view shim;            // the library to preload
  std::string_view gpu_variable;    // tells the shim which GPU
  std::string_view force_variable;  // tells a driver that needs no shim
  std::string_view default_gpu;
  std::string_view gpus;  // in lower case. Spellings of one GPU are joined by '/', the usual one first.

  bool imitates_gpus() const { return !shim.empty(); }
  // `gpu`, and then what other versions of the driver call it.
  std::vector<std::string> spellings_of(std::string_view gpu) const;
  std::string usual_spelling(std::string_view gpu) const;
  // Every spelling that we know. A newer driver may have more.
  std::vector<std::string> known_gpus() const;
  // "navi21" from "AMD Radeon RX 6800 (RADV NAVI21)". Empty for the device of another driver.
  std::string gpu_in(std::string_view device_name) const;
};

std::vector<std::string> compiler_names();  // the default one first

// The compiler that is named, or else the one that the other settings imply. Throws Error for an unknown name.
const CompilerRow& compiler_for(const CompilerSettings& settings);
// The row of a run's driver, or else the one for any Vulkan driver.
const CompilerRow& compiler_of_family(std::string_view family);

// Whether its items are GL programs, which go by their file, rather than pipelines, which go by their hash.
inline bool holds_programs(const RunInfo& run) { return run.origin == RunOrigin::Log; }
inline const char* item_noun(const RunInfo& run) { return holds_programs(run) ? "program" : "pipeline"; }

}  // namespace fossilstat
