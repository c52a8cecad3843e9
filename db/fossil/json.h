#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "db/fossil/entry.h"

namespace fossilstat::fossil {

// A value in a Document. Asking for a type that it does not have throws Damaged, naming the member.
class Json {
 public:
  // Absent when this object has no such member.
  std::optional<Json> find(std::string_view name) const;
  Json at(std::string_view name) const;
  std::vector<Json> elements() const;
  // The elements of a member, or none when it is absent.
  std::vector<Json> elements_of(std::string_view name) const;

  uint64_t as_unsigned(uint64_t most = UINT32_MAX) const;
  int32_t as_signed() const;
  float as_float() const;
  std::string_view as_text() const;
  uint64_t as_hash() const;

 private:
  friend class Document;
  using Element = std::array<uintptr_t, 2>;  // the parser's own, whose header is slow to compile

  Json(Element element, std::string_view name, Tag owner) : element_(element), name_(name), owner_(owner) {}
  [[noreturn]] void refuse(std::string_view expected) const;

  Element element_;
  std::string_view name_;
  Tag owner_;
};

// The member of a payload that holds objects with this tag, such as "shaderModules".
std::string_view section_name(Tag tag);
inline constexpr std::string_view second_render_pass_section = "renderPasses2";

// A payload, parsed. The constructor throws Damaged unless it describes the entry `key`.
class Document {
 public:
  Document(EntryKey key, std::string_view payload);
  ~Document();

  const Json& root() const { return *root_; }
  // The object that the entry describes; the root, for an application record.
  const Json& object() const { return *object_; }
  bool is_second_render_pass() const { return is_second_render_pass_; }
  // What follows the JSON and its NUL. It points into the payload.
  std::string_view binary() const { return binary_; }

 private:
  struct Parser;

  void parse(Tag tag, std::string_view text);
  void find_object(EntryKey key);

  std::unique_ptr<Parser> parser_;
  std::optional<Json> root_;
  std::optional<Json> object_;
  bool is_second_render_pass_ = false;
  std::string_view binary_;
};

}  // namespace fossilstat::fossil
