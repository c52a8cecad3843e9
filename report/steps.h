#pragma once

#include <cstdint>
#include <future>
#include <vector>

#include "report/comparison.h"

// The steps of compare(), in their order. Each fills in more of the Comparison.
namespace fossilstat::comparing {

// For each archive of a run, its place in Comparison::archives, or absent_row when it is not selected.
using ArchivePlaces = Both<std::vector<uint32_t>>;

// Fills in archives and apps. The runs may spell their archives with different leading folders.
ArchivePlaces match_archives(Comparison& comparison);

// Fills in stages, shaders, only_in, pipelines and never_compiled. Returns how many pipelines both runs name.
uint64_t match_shaders(Comparison& comparison, const ArchivePlaces& places);

// Fills in family, paired, unpaired and statistics, without sums.
void match_statistics(Comparison& comparison, const Catalogue& catalogue);

// Keeps the first of the shaders that are alike in both runs.
void drop_repeats(Comparison& comparison);

// Marks the affected shaders and fills in every sum and count.
void add_up(Comparison& comparison);

// A thread pays only for many shaders.
inline std::launch launch_for(size_t shaders) { return shaders < 10'000 ? std::launch::deferred : std::launch::async; }

bool is_selected(const Selection& selection, const Compared& statistic);

}  // namespace fossilstat::comparing
