#include "db/fossil/encode.h"

#include <fmt/core.h>

#include <vector>

#include "core/text.h"
#include "db/fossil/bytes.h"

namespace fossilstat::fossil {
namespace {

// Always with a fraction or an exponent. Some versions of fmt write "{:#}" as "1.", which is not JSON.
std::string json_real(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string encode_element(const Field& field, const char* element) {
  switch (field.kind) {
    case Kind::Unsigned16: return std::to_string(read_as<uint16_t>(element));
    case Kind::Unsigned32: return std::to_string(read_as<uint32_t>(element));
    case Kind::Unsigned64: return std::to_string(read_as<uint64_t>(element));
    case Kind::Signed32: return std::to_string(read_as<int32_t>(element));
    case Kind::Float: return json_real(read_as<float>(element));
    case Kind::Text: return json_string(read_as<const char*>(element));
    case Kind::Structure: return encode(*field.structure, element);
    case Kind::Handle:
    case Kind::Library: break;
  }
  const auto* object = read_as<const Object*>(element);
  return fmt::format("\"{:016x}\"", object != nullptr ? object->hash : 0);
}

std::string encode_elements(const Field& field, const char* first, size_t count) {
  std::vector<std::string> elements(count);
  for (size_t i = 0; i < count; ++i) elements[i] = encode_element(field, first + i * field.element_size());
  return "[" + join(elements, ",") + "]";
}

// Empty for a field that is left out.
std::string encode_field(const Field& field, const char* owner) {
  const char* slot = owner + field.offset;
  if (field.shape == Shape::Fixed) return encode_elements(field, slot, field.count);
  if (field.shape == Shape::Union) {
    const Field& chosen = *field.chosen_in(owner);
    return fmt::format("{{\"{}\":{}}}", chosen.name, encode_field(chosen, slot));
  }
  if (field.shape == Shape::Single && field.kind != Kind::Text) return encode_element(field, slot);

  const auto* target = read_as<const char*>(slot);
  if (field.shape == Shape::Blob) return json_string(encode_base64({target, read_as<size_t>(owner + field.count)}));
  if (target == nullptr) return field.shape == Shape::List ? "[]" : "";
  if (field.shape == Shape::Single) return encode_element(field, slot);
  if (field.shape == Shape::Optional) return encode_element(field, target);
  const size_t count = read_as<uint32_t>(owner + field.count);
  return encode_elements(field, target, field.shape == Shape::SampleMask ? (count + 31) / 32 : count);
}

void add_members(std::vector<std::string>& members, const Structure& structure, const void* value) {
  for (const Field& field : structure.fields) {
    const std::string json = encode_field(field, static_cast<const char*>(value));
    if (!json.empty()) members.push_back(fmt::format("\"{}\":{}", field.name, json));
  }
}

std::string encode_chain(const Structure& head, const VkBaseInStructure* link) {
  std::vector<std::string> links;
  for (; link != nullptr; link = link->pNext) {
    const Structure& structure = chained_structure(head, link->sType);
    std::vector<std::string> members;
    if (structure.fields[0].name != "sType") members.push_back(fmt::format("\"sType\":{}", int32_t{link->sType}));
    add_members(members, structure, link);
    links.push_back("{" + join(members, ",") + "}");
  }
  return "[" + join(links, ",") + "]";
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
    json += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<unsigned>(c));
  }
  return json + '"';
}

std::string encode(const Structure& structure, const void* value) {
  if (structure.fields[0].name.empty()) return encode_field(structure.fields[0], static_cast<const char*>(value));
  std::vector<std::string> members;
  add_members(members, structure, value);
  const auto* next = structure.type == no_structure_type ? nullptr : read_as<VkBaseInStructure>(value).pNext;
  if (next != nullptr) members.push_back("\"pNext\":" + encode_chain(structure, next));
  return "{" + join(members, ",") + "}";
}

}  // namespace fossilstat::fossil
