#pragma once

#include <functional>
#include <memory_resource>
#include <vector>

#include "db/fossil/json.h"
#include "db/fossil/schema.h"

namespace fossilstat::fossil {

// Zeroed memory that lives as long as the arena. Throws Damaged past the limit for one pipeline.
class Arena {
 public:
  char* allocate(size_t count, size_t element_size);

 private:
  std::pmr::monotonic_buffer_resource memory_{8192};
  size_t used_ = 0;
};

// Turns the JSON of one entry into structures. As in Fossilize, an absent number reads as 0.
class Decoder {
 public:
  using Lookup = std::function<const Object&(EntryKey)>;

  // `lookup` supplies the objects that handles name, and where each handle lies is added to `handle_slots`.
  Decoder(Arena& arena, Tag owner, Lookup lookup, std::vector<void*>& handle_slots)
      : arena_(arena), owner_(owner), lookup_(std::move(lookup)), handle_slots_(handle_slots) {}

  void* decode(const Structure& structure, const Json& json);
  VkShaderModuleCreateInfo* decode_module(const Document& document);

 private:
  void fill(const Structure& structure, const Json& json, char* target);
  void fill_field(const Field& field, const Json& json, char* owner);
  void fill_absent(const Field& field, char* owner);
  void fill_element(const Field& field, const Json& json, char* target);
  void fill_elements(const Field& field, const std::vector<Json>& elements, char* target);
  void fill_handle(Tag tag, const Json& json, char* target);
  char* decode_array(const Field& field, const Json& json, char* owner);
  char* decode_blob(const Json& json, size_t size);
  void expect_count(const Field& field, size_t actual, size_t expected) const;

  Arena& arena_;
  Tag owner_;
  Lookup lookup_;
  std::vector<void*>& handle_slots_;
};

}  // namespace fossilstat::fossil
