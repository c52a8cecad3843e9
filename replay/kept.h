#pragma once

#include "replay/launcher.h"

// Copies of the compilers that were measured. Workers run from them, so that a rebuild changes neither a replay that is
// going on nor what a stored run can be asked later.
//
// The cache has a folder for each file, named by the file's fact. The system's own files are not kept.
namespace fossilstat {

// Facts of a run that, like all of their kind, never tell two compilers apart.
inline constexpr const char* kept_fact = "where kept";                    // present when its files were copied
inline constexpr const char* build_options_fact = "where build options";  // those that bear on its speed, if known

// $FOSSILSTAT_CACHE, or else fossilstat/ in the user's cache folder.
Path cache_folder();

// Copies the files of the compiler that `launcher` has started, and makes it start workers from the copies. A compiler
// that does not come out the same there is left where it is.
void keep_compiler(Launcher& launcher, const CompilerSettings& settings);

// Whether the compiler with these facts was kept, and has not been evicted.
bool is_kept(const Facts& facts);
// `settings`, changed to load the copies of that compiler.
CompilerSettings aimed_at_copies(CompilerSettings settings, const Facts& facts);

// Starts the compiler and keeps it. Returns its facts, or none when it is not kept.
Facts keep_now(const CompilerSettings& settings);

// The cache knows which compiler each source gave, as a run of it that `settings` would start saw it.
void remember_source(const RunInfo& run);
Facts facts_of_source(const std::string& source, const CompilerSettings& settings);  // none when it is not kept

// Makes the files of `again` stand for those of `evicted`, whose source they were built from.
void keep_in_place_of(const Facts& evicted, const Facts& again);
// Whether other files stand for some of that compiler's.
bool was_built_again(const Facts& facts);

}  // namespace fossilstat
