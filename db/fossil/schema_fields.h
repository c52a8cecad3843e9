#pragma once

#include <cstddef>
#include <type_traits>

#include "db/fossil/schema.h"

// The notation of the field lists. A member's type decides how it is read, so a list cannot disagree with it.
namespace fossilstat::fossil {

static_assert(sizeof(void*) == 8, "handles hold addresses, and size_t members are read as 64 bits");

template <class Member>
constexpr Field field_of(std::string_view name, size_t offset, const Structure* structure = nullptr) {
  using Element = std::remove_cv_t<std::remove_pointer_t<std::remove_extent_t<Member>>>;
  Field field{.name = name, .offset = offset, .count = std::extent_v<Member>, .structure = structure};
  if (std::is_same_v<Element, char>) {
    field.kind = Kind::Text;
    return field;
  }
  field.shape = std::is_array_v<Member> ? Shape::Fixed : std::is_pointer_v<Member> ? Shape::Optional : Shape::Single;
  field.kind = std::is_class_v<Element> || std::is_union_v<Element> ? Kind::Structure
               : std::is_same_v<Element, float>                     ? Kind::Float
               : std::is_same_v<Element, int32_t>                   ? Kind::Signed32
               : std::is_same_v<Element, uint16_t>                  ? Kind::Unsigned16
               : std::is_same_v<Element, uint64_t>                  ? Kind::Unsigned64
                                                                    : Kind::Unsigned32;
  return field;
}

constexpr Field shaped(Field field, Shape shape, size_t count) {
  field.shape = shape;
  field.count = count;
  return field;
}

constexpr Field handle_field(std::string_view name, size_t offset, Tag target) {
  return {.name = name, .offset = offset, .kind = Kind::Handle, .target = target};
}

// Structures that one file of field lists defines and another uses.
extern const Structure rectangle;
extern const Structure attachment_reference;
extern const Structure attachment_reference2;
extern const Structure pipeline_libraries;
extern const Structure sampler;
extern const Structure heap_mappings;

}  // namespace fossilstat::fossil

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOSSIL_STRUCTURE(variable, Type, type, ...) \
  namespace variable##_layout {                     \
    using Owner = Type;                             \
    constexpr Field fields[] = {__VA_ARGS__};       \
  }                                                 \
  constexpr Structure variable { #Type, type, sizeof(Type), variable##_layout::fields }

#define TYPED(variable, Type, type, ...) FOSSIL_STRUCTURE(variable, Type, VK_STRUCTURE_TYPE_##type, __VA_ARGS__)
#define PLAIN(variable, Type, ...) FOSSIL_STRUCTURE(variable, Type, no_structure_type, __VA_ARGS__)

// A last argument, where there is one, is the Structure of the member's elements.
#define NAMED(name, member, ...) \
  field_of<decltype(std::declval<Owner>().member)>(name, offsetof(Owner, member) __VA_OPT__(, &) __VA_ARGS__)
#define FIELD(member, ...) NAMED(#member, member, __VA_ARGS__)
#define ARRAY(shape, name, member, count, ...) \
  shaped(NAMED(name, member, __VA_ARGS__), Shape::shape, offsetof(Owner, count))
#define LIST(name, member, count, ...) ARRAY(List, name, member, count, __VA_ARGS__)
#define UNION(member, index, members) ARRAY(Union, #member, member, index, members)
#define HANDLE(member, tag) handle_field(#member, offsetof(Owner, member), Tag::tag)
#define HANDLES(shape, name, member, count, tag) \
  shaped(handle_field(name, offsetof(Owner, member), Tag::tag), Shape::shape, offsetof(Owner, count))
// NOLINTEND(bugprone-macro-parentheses)
