#pragma once

#include <span>
#include <string>
#include <vector>

#include "db/corpus/source.h"

namespace fossilstat {

// Finds .foz and .foz.zst files, zipped captures and folders of TAG.HASH.json, in and below `paths`. A file that is
// named outright is taken whatever it is called. An archive that can be reached in several ways is listed once.
//
// The files of one Steam game are one archive, named by the game. So are a file such as game.foz and those of its
// numbered files that need it. Lists of hashes and drivers' caches are left out.
//
// A folder is the root of the names below it, and a file is named by its file name, less any ".zst". Where archives
// would share a name, parent folders are added until they differ. Neither the working folder nor the order of
// `paths` changes a name.
FoundArchives find_archives(std::span<const Path> paths, OtherFiles others = {});

}  // namespace fossilstat
