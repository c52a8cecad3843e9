#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/file.h"
#include "db/fossil/entry.h"

// Fossilize's .zip form. Each member is a payload, named by the 40 digits that start its header in a .foz file.
namespace fossilstat::fossil {

bool starts_as_zip(std::string_view start);

// Whether a zip file has such a member, even if it is cut short. Throws Error when this machine cannot read it.
bool is_zipped_capture(const Path& path);

struct ZippedEntry {
  EntryKey key;
  uint64_t size = 0;
  std::optional<std::string> payload;  // absent when it is corrupt, or over the limit for an entry
};

// Gives each entry to `take`, and returns how many others had a tag that we do not know. Throws Damaged before it
// inflates anything when the file is no capture or is over the limit, and Error when this machine cannot read it.
uint64_t read_zip(const Path& path, const std::function<void(const ZippedEntry&)>& take);

}  // namespace fossilstat::fossil
