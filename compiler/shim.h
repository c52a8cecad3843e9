#pragma once

#include "core/compiler_table.h"
#include "core/process.h"

// Makes a driver act as a GPU that is not there, as its row of the table of compilers says.
namespace fossilstat {

// What a worker's error holds when the driver loads but does not act as the GPU.
inline constexpr std::string_view no_such_device = "offers no device";

// Throws Error for a library that the dynamic linker would pass over.
void add_preload(Environment& environment, const Path& library);
// For a worker. Throws Error when the library is not loaded.
void expect_preloaded(const Path& library);

// For a row that imitates GPUs: --gpu, or else what its variables say, or else its default.
std::string wanted_gpu(const CompilerSettings& settings, const Environment& environment);

// For the parent: `base` with each way to get that GPU, in the order to try them. The shim is looked for beside the
// `drivers`, in their Mesa build trees, on LD_LIBRARY_PATH and in the system's folders.
std::vector<Environment> with_absent_gpu(const CompilerSettings& settings, Environment base,
                                         const std::vector<Path>& drivers);

// For a worker: whether a device of the row's driver is that GPU.
bool is_wanted_gpu(const CompilerSettings& settings, const Environment& environment, std::string_view device_name);

// The message for the user when none of those ways worked. There is a failure for each one tried.
std::string explain_absent_gpu(const CompilerSettings& settings, const std::vector<Environment>& tried,
                               const std::vector<std::string>& failures);

}  // namespace fossilstat
