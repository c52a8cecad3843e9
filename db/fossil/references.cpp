#include "db/fossil/references.h"

#include <algorithm>

#include "db/fossil/schema.h"

namespace fossilstat::fossil {
namespace {

bool leads_to_handles(const Field& field) {
  if (field.kind == Kind::Structure) return std::ranges::any_of(field.structure->fields, leads_to_handles);
  return field.kind == Kind::Handle || field.kind == Kind::Library;
}

void add_references(std::vector<EntryKey>& needed, Tag owner, const Structure& structure, const Json& json) {
  for (const Field& field : structure.fields) {
    const std::optional<Json> member = leads_to_handles(field) ? json.find(field.name) : std::nullopt;
    if (!member) continue;
    const auto add = [&](const Json& element) {
      if (field.kind == Kind::Structure) return add_references(needed, owner, *field.structure, element);
      const Tag tag = field.kind == Kind::Library ? owner : field.target;
      if (const uint64_t hash = element.as_hash()) needed.push_back({tag, hash});
    };
    if (field.shape == Shape::Single || field.shape == Shape::Optional) {
      add(*member);
    } else {
      std::ranges::for_each(member->elements(), add);
    }
  }
}

}  // namespace

References references_of(Tag tag, const Json& object) {
  References references;
  const bool is_pipeline = pipeline_type_of(tag).has_value();
  if (!is_pipeline && tag != Tag::SetLayout && tag != Tag::PipelineLayout) return references;
  add_references(references.needed, tag, structure_of(kind_of_tag(tag)), object);
  if (is_pipeline) {
    // A structure that we do not know is left for decoding to name.
    for (const Json& link : object.elements_of("pNext")) {
      const Structure* structure = find_structure(chained_structures(), link.at("sType").as_signed());
      if (structure != nullptr) add_references(references.needed, tag, *structure, link);
    }
    if (const auto base = object.find("basePipelineHandle")) references.base = base->as_hash();
  }
  std::vector<EntryKey>& needed = references.needed;
  std::sort(needed.begin(), needed.end());
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  return references;
}

}  // namespace fossilstat::fossil
