#include "db/fossil/decode.h"

#include <spirv/unified1/spirv.hpp11>

#include "core/error.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/bytes.h"

namespace fossilstat::fossil {
namespace {

constexpr size_t most_padded_elements = 1024;
constexpr size_t widest_sample_mask = 2;
constexpr size_t spirv_header_bytes = 20;

}  // namespace

char* Arena::allocate(size_t count, size_t element_size) {
  if (count > (archive_limits::pipeline_bytes - used_) / element_size) {
    throw Damaged("the decoded pipeline exceeds the limit of {} MiB",
                  archive_limits::pipeline_bytes / archive_limits::mebibyte);
  }
  const size_t size = count * element_size;
  used_ += size;
  return static_cast<char*>(std::memset(memory_.allocate(std::max<size_t>(size, 1)), 0, size));
}

void* Decoder::decode(const Structure& structure, const Json& json) {
  char* target = arena_.allocate(1, structure.size);
  fill(structure, json, target);
  return target;
}

void Decoder::fill(const Structure& structure, const Json& json, char* target) {
  for (const Field& field : structure.fields) {
    if (const std::optional<Json> member = field.name.empty() ? json : json.find(field.name)) {
      fill_field(field, *member, target);
    } else {
      fill_absent(field, target);
    }
  }
  if (structure.type == no_structure_type) return;

  write_as(target, structure.type);
  char* last = target;
  for (const Json& link : json.elements_of("pNext")) {
    if (link.find("pNext")) throw Damaged("{}: a chain within a chain", name_of(owner_));
    void* next = decode(chained_structure(structure, link.at("sType").as_signed()), link);
    write_as(last + offsetof(VkBaseInStructure, pNext), next);
    last = static_cast<char*>(next);
  }
}

void Decoder::fill_absent(const Field& field, char* owner) {
  if (field.shape == Shape::Single && field.kind == Kind::Structure && field.structure->type != no_structure_type) {
    write_as(owner + field.offset, field.structure->type);
  } else if (field.shape == Shape::Union) {
    throw Damaged("{}: \"{}\" is missing", name_of(owner_), field.name);
  } else if (field.shape == Shape::Required) {
    expect_count(field, 0, read_as<uint32_t>(owner + field.count));
  } else if (field.shape == Shape::Blob) {
    expect_count(field, 0, read_as<size_t>(owner + field.count));
  } else if (field.shape == Shape::Padded) {
    const auto count = read_as<uint32_t>(owner + field.count);
    if (count > most_padded_elements) expect_count(field, 0, count);
    if (count > 0) write_as(owner + field.offset, arena_.allocate(count, field.element_size()));
  }
}

void Decoder::fill_field(const Field& field, const Json& json, char* owner) {
  char* slot = owner + field.offset;
  switch (field.shape) {
    case Shape::Single: return fill_element(field, json, slot);
    case Shape::Fixed: {
      const std::vector<Json> elements = json.elements();
      expect_count(field, elements.size(), field.count);
      return fill_elements(field, elements, slot);
    }
    case Shape::Union: {
      const Field* chosen = field.chosen_in(owner);
      if (chosen == nullptr) throw Damaged("{}: \"{}\" is of no known kind", name_of(owner_), field.name);
      return fill_field(*chosen, json.at(chosen->name), slot);
    }
    case Shape::Optional: {
      char* element = arena_.allocate(1, field.element_size());
      fill_element(field, json, element);
      return write_as(slot, element);
    }
    case Shape::Blob: return write_as(slot, decode_blob(json, read_as<size_t>(owner + field.count)));
    default: return write_as(slot, decode_array(field, json, owner));
  }
}

char* Decoder::decode_array(const Field& field, const Json& json, char* owner) {
  const std::vector<Json> elements = json.elements();
  const size_t count = read_as<uint32_t>(owner + field.count);
  size_t room = elements.size();
  if (field.shape == Shape::List) {
    write_as<uint32_t>(owner + field.count, elements.size());
  } else if (field.shape == Shape::SampleMask) {
    expect_count(field, elements.size(), std::max(elements.size(), (count + 31) / 32));
    // With a dynamic sample count, a driver may read more words than the stored count asks for.
    room = std::max(room, widest_sample_mask);
  } else {
    expect_count(field, elements.size(), count);
  }
  if (room == 0) return nullptr;

  char* array = arena_.allocate(room, field.element_size());
  if (field.shape == Shape::SampleMask) std::memset(array, 0xff, room * field.element_size());
  fill_elements(field, elements, array);
  return array;
}

void Decoder::fill_elements(const Field& field, const std::vector<Json>& elements, char* target) {
  for (const Json& element : elements) {
    fill_element(field, element, target);
    target += field.element_size();
  }
}

void Decoder::fill_element(const Field& field, const Json& json, char* target) {
  switch (field.kind) {
    case Kind::Unsigned16: return write_as<uint16_t>(target, json.as_unsigned(UINT16_MAX));
    case Kind::Unsigned32:
    case Kind::Signed32: return write_as(target, json.as_signed());
    case Kind::Unsigned64: return write_as(target, json.as_unsigned(UINT64_MAX));
    case Kind::Float: return write_as(target, json.as_float());
    case Kind::Handle: return fill_handle(field.target, json, target);
    case Kind::Library:
      if (!pipeline_type_of(owner_) || json.as_hash() == 0) throw Damaged("missing pipeline library");
      return fill_handle(owner_, json, target);
    case Kind::Structure: return fill(*field.structure, json, target);
    case Kind::Text: {
      const std::string_view text = json.as_text();
      char* copy = arena_.allocate(text.size() + 1, 1);
      text.copy(copy, text.size());
      return write_as(target, copy);
    }
  }
}

void Decoder::fill_handle(Tag tag, const Json& json, char* target) {
  const uint64_t hash = json.as_hash();
  if (hash == 0) return;
  write_as(target, &lookup_({tag, hash}));
  handle_slots_.push_back(target);
}

char* Decoder::decode_blob(const Json& json, size_t size) {
  const std::string_view text = json.as_text();
  char* bytes = size <= text.size() ? arena_.allocate(size, 1) : nullptr;
  if (bytes == nullptr || !decode_base64(text, {bytes, size})) {
    throw Damaged("{}: base64 data does not match its size", name_of(owner_));
  }
  return bytes;
}

void Decoder::expect_count(const Field& field, size_t actual, size_t expected) const {
  if (actual != expected) throw Damaged("{}: \"{}\" does not match its count", name_of(owner_), field.name);
}

VkShaderModuleCreateInfo* Decoder::decode_module(const Document& document) {
  const Json& json = document.object();
  const size_t size = json.at("codeSize").as_unsigned(UINT64_MAX);
  if (size > archive_limits::spirv_bytes) {
    throw Damaged("shader module: SPIR-V larger than the limit of {} MiB",
                  archive_limits::spirv_bytes / archive_limits::mebibyte);
  }
  if (size < spirv_header_bytes || size % 4 != 0) throw Damaged("shader module: its code has an impossible size");

  uint32_t* code = nullptr;
  if (const std::optional<Json> stored_size = json.find("varintSize")) {
    const size_t offset = std::min<size_t>(json.at("varintOffset").as_unsigned(), document.binary().size());
    const std::string_view varints = document.binary().substr(offset, stored_size->as_unsigned());
    const bool fits = varints.size() == stored_size->as_unsigned() && size / 4 <= varints.size();
    if (fits) code = reinterpret_cast<uint32_t*>(arena_.allocate(size, 1));
    if (!fits || !decode_varints(varints, {code, size / 4})) {
      throw Damaged("shader module: its code does not match its size");
    }
  } else {
    code = reinterpret_cast<uint32_t*>(decode_blob(json.at("code"), size));
  }
  if (code[0] != spv::MagicNumber) throw Damaged("shader module: its code is not SPIR-V");

  const std::optional<Json> flags = json.find("flags");
  return new (arena_.allocate(1, sizeof(VkShaderModuleCreateInfo)))
      VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                               .flags = flags ? static_cast<uint32_t>(flags->as_unsigned()) : 0,
                               .codeSize = size,
                               .pCode = code};
}

}  // namespace fossilstat::fossil
