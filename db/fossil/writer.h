#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/pipeline.h"
#include "db/fossil/entry.h"

namespace fossilstat {

// Builds a .foz file in memory. The same calls give the same bytes.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(unsigned version = newest_archive_version, Storage storage = Storage::Deflated)
      : version_(version), storage_(storage), bytes_(archive_header(version)) {}

  void add_application(const VkApplicationInfo& info, const VkPhysicalDeviceFeatures2& features);

  // Adds an object unless its hash is already there; a hash of 0 asks for one made from its content. Handles in
  // `create_info` are null or come from handle_of. The result is good for handle_of alone, while the writer lives.
  const Object& add(ObjectKind kind, const void* create_info, uint64_t hash = 0, std::string_view label = {});
  const Object& add_module(std::span<const uint32_t> code, uint64_t hash = 0);

  // What was written since the last call, so that a large archive can go to its file in pieces.
  std::string take_bytes();

 private:
  unsigned version_;
  Storage storage_;
  std::string bytes_;
  std::map<EntryKey, Object> objects_;
};

}  // namespace fossilstat
