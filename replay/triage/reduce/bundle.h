#pragma once

#include <map>
#include <string>

#include "core/pipeline.h"
#include "db/fossil/entry.h"
#include "replay/triage/reduce/spirv_edits.h"

namespace fossilstat::reducing {

// An archive of one pipeline, whose parts can be replaced. Each keeps its hash, so the pipeline keeps its name.
class Bundle {
 public:
  // Throws Damaged or Unsupported when it cannot be loaded.
  explicit Bundle(std::string_view bytes);

  std::string bytes() const;
  const std::map<uint64_t, Words>& modules() const { return modules_; }  // by hash
  size_t spirv_bytes() const;

  Bundle with_module(uint64_t hash, Words code) const;
  // Without that stage in its graphics pipelines, and without a module that only those stages used.
  Bundle without_stage(VkShaderStageFlagBits stage) const;

 private:
  std::vector<EntryKey> order_;
  std::map<EntryKey, std::string> entries_;  // each with its header
  std::map<uint64_t, Words> modules_;
};

}  // namespace fossilstat::reducing
