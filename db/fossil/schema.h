#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "core/pipeline.h"
#include "db/fossil/bytes.h"
#include "db/fossil/entry.h"

// How Vulkan's structures map to Fossilize's JSON. These tables drive both reading and writing.
namespace fossilstat::fossil {

struct Structure;

// What one element of a field is.
enum class Kind : uint8_t { Unsigned16, Unsigned32, Unsigned64, Signed32, Float, Text, Handle, Library, Structure };

// How a field's elements lie in the structure.
enum class Shape : uint8_t {
  Single,      // one, in place
  Fixed,       // `count` of them, in place
  Union,       // in place, the one field of `structure` whose index an earlier field has set at the offset `count`
  Optional,    // a pointer to one, or null
  List,        // a pointer; their number is stored at the offset `count`
  Counted,     // a pointer or null; an earlier field has set the number at the offset `count`
  Padded,      // the same, but zeros stand in when absent: for values that do not affect compiling
  Required,    // the same, but absent only when the number is 0
  SampleMask,  // a pointer or null, with a word for each 32 of the samples at the offset `count`
  Blob,        // a pointer to base64 bytes, whose number an earlier field has set at the offset `count`
};

struct Field {
  std::string_view name;  // in JSON; empty when the field is its structure's whole value
  size_t offset = 0;
  Kind kind = Kind::Unsigned32;
  Shape shape = Shape::Single;
  size_t count = 0;
  const Structure* structure = nullptr;  // for Kind::Structure
  Tag target = Tag::Application;         // for Kind::Handle

  size_t element_size() const;
  // For Shape::Union. Null when the index is out of range.
  const Field* chosen_in(const char* owner) const;
};

inline constexpr VkStructureType no_structure_type = VK_STRUCTURE_TYPE_MAX_ENUM;

struct Structure {
  std::string_view name;
  VkStructureType type = no_structure_type;  // a structure with a type also has a pNext chain
  size_t size = 0;
  std::span<const Field> fields;
};

inline size_t Field::element_size() const {
  switch (kind) {
    case Kind::Unsigned16: return 2;
    case Kind::Unsigned32:
    case Kind::Signed32:
    case Kind::Float: return 4;
    case Kind::Structure: return structure->size;
    default: return 8;
  }
}

inline const Field* Field::chosen_in(const char* owner) const {
  const auto index = read_as<uint32_t>(owner + count);
  return index < structure->fields.size() ? &structure->fields[index] : nullptr;
}

// For any kind but ShaderModule, whose code is stored outside its JSON.
const Structure& structure_of(ObjectKind kind);
Tag tag_of_kind(ObjectKind kind);
// For the tag of an object. That of render passes gives their first version.
ObjectKind kind_of_tag(Tag tag);

// The two halves of an application record.
extern const Structure application_info;
extern const Structure device_features;

// What a pNext chain can hold: that of device_features, and that of anything else.
std::span<const Structure* const> feature_structures();
std::span<const Structure* const> chained_structures();
const Structure* find_structure(std::span<const Structure* const> structures, int32_t type);
// Throws Unsupported, naming `type`, when `head` can have no such structure in its chain.
const Structure& chained_structure(const Structure& head, int32_t type);

}  // namespace fossilstat::fossil
