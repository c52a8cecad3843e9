#include "db/fossil/json.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cfloat>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/archive_limits.h"

namespace fossilstat::fossil {
namespace {

simdjson::dom::element unwrap(std::array<uintptr_t, 2> element) {
  return std::bit_cast<simdjson::dom::element>(element);
}

std::array<uintptr_t, 2> wrap(simdjson::dom::element element) {
  return std::bit_cast<std::array<uintptr_t, 2>>(element);
}

}  // namespace

void Json::refuse(std::string_view expected) const {
  throw Damaged("{}: \"{}\" is not {}", name_of(owner_), name_, expected);
}

std::optional<Json> Json::find(std::string_view name) const {
  simdjson::dom::object object;
  if (unwrap(element_).get(object)) refuse("an object");
  simdjson::dom::element member;
  if (object.at_key(name).get(member)) return std::nullopt;
  return Json(wrap(member), name, owner_);
}

Json Json::at(std::string_view name) const {
  const std::optional<Json> member = find(name);
  if (!member) throw Damaged("{}: \"{}\" is missing", name_of(owner_), name);
  return *member;
}

std::vector<Json> Json::elements() const {
  simdjson::dom::array array;
  if (unwrap(element_).get(array)) refuse("an array");
  std::vector<Json> elements;
  elements.reserve(array.size());
  for (const simdjson::dom::element element : array) elements.push_back(Json(wrap(element), name_, owner_));
  return elements;
}

std::vector<Json> Json::elements_of(std::string_view name) const {
  const std::optional<Json> member = find(name);
  return member ? member->elements() : std::vector<Json>();
}

uint64_t Json::as_unsigned(uint64_t most) const {
  uint64_t number = 0;
  if (unwrap(element_).get(number) || number > most) refuse("a whole number in range");
  return number;
}

// Fossilize writes enumerations as signed and flags as unsigned numbers, and either may have the top bit set.
int32_t Json::as_signed() const {
  int64_t number = 0;
  if (unwrap(element_).get(number) || number < INT32_MIN || number > UINT32_MAX) refuse("a 32-bit number");
  return static_cast<int32_t>(number);
}

float Json::as_float() const {
  double number = 0;
  if (unwrap(element_).get(number)) refuse("a number");
  return static_cast<float>(std::clamp<double>(number, -FLT_MAX, FLT_MAX));
}

std::string_view Json::as_text() const {
  std::string_view text;
  if (unwrap(element_).get(text)) refuse("text");
  return text;
}

uint64_t Json::as_hash() const {
  const std::optional<uint64_t> hash = parse_number<uint64_t>(as_text(), 16);
  if (!hash) refuse("a hash");
  return *hash;
}

std::string_view section_name(Tag tag) {
  constexpr std::array<std::string_view, tag_count> names = {"applicationInfo",
                                                             "samplers",
                                                             "setLayouts",
                                                             "pipelineLayouts",
                                                             "shaderModules",
                                                             "renderPasses",
                                                             "graphicsPipelines",
                                                             "computePipelines",
                                                             "link",
                                                             "raytracingPipelines",
                                                             ""};
  return names.at(static_cast<size_t>(tag));
}

struct Document::Parser : simdjson::dom::parser {};

Document::Document(EntryKey key, std::string_view payload) : parser_(std::make_unique<Parser>()) {
  const std::string_view text = payload.substr(0, payload.find('\0'));
  binary_ = payload.substr(std::min(text.size() + 1, payload.size()));
  parse(key.tag, text);
  const uint64_t version = root_->at("version").as_unsigned();
  if (version < oldest_archive_version || version > newest_archive_version) {
    throw Damaged("{}: unknown format version {}", name_of(key.tag), version);
  }
  find_object(key);
}

Document::~Document() = default;

void Document::parse(Tag tag, std::string_view text) {
  if (text.size() > archive_limits::json_bytes) {
    throw Damaged("{}: JSON larger than the limit of {} MiB", name_of(tag),
                  archive_limits::json_bytes / archive_limits::mebibyte);
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  simdjson::padded_string padded(text);
  if (padded.data() == nullptr || parser_->allocate(text.size(), archive_limits::json_depth + 1))
    throw std::bad_alloc();
  simdjson::dom::element root;
  simdjson::error_code error = parser_->parse(padded).get(root);
  if (error == simdjson::UTF8_ERROR) {
    // Fossilize copies an application's name byte for byte, whatever its encoding.
    std::replace_if(
        padded.data(), padded.data() + padded.size(), [](char c) { return (c & 0x80) != 0; }, '?');
    error = parser_->parse(padded).get(root);
  }
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) {
    throw Damaged("{}: JSON nested deeper than the limit of {}", name_of(tag), archive_limits::json_depth);
  }
  if (error || !root.is_object()) throw Damaged("{}: its payload is not a valid JSON object", name_of(tag));
  root_ = Json(wrap(root), "payload", tag);
}

void Document::find_object(EntryKey key) {
  std::optional<Json> section = root_->find(section_name(key.tag));
  if (!section && key.tag == Tag::RenderPass) {
    section = root_->find(second_render_pass_section);
    is_second_render_pass_ = true;
  }
  if (!section) throw Damaged("{}: its payload does not match its tag", name_of(key.tag));
  if (key.tag == Tag::Application || key.tag == Tag::ApplicationLink) {
    object_ = key.tag == Tag::Application ? root_ : section;
    return;
  }
  simdjson::dom::object members;
  if (unwrap(section->element_).get(members)) section->refuse("an object");
  for (const auto [name, value] : members) {
    if (parse_number<uint64_t>(name, 16) != key.hash) continue;
    object_ = Json(wrap(value), section->name_, key.tag);
    return;
  }
  throw Damaged("{}: its payload does not match its hash", name_of(key.tag));
}

}  // namespace fossilstat::fossil
