#include "db/fossil/applications.h"

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/json.h"

namespace fossilstat::fossil {

Applications::Applications(Container& container, Graph& graph) : container_(container) {
  Container::Reader reader(container);
  std::map<std::string, uint64_t> unreadable;
  const size_t records = container.lower_bound({Tag::Sampler, 0});
  for (uint32_t entry = 0; entry < records; ++entry) {
    graph.explore(entry, reader);
    if (!graph.damage(entry).empty()) {
      ++unreadable[graph.damage(entry)];
    } else if (!first_ || (container.entries()[*first_].is_borrowed && !container.entries()[entry].is_borrowed)) {
      first_ = entry;
    }
  }
  for (const StoredEntry& copy : container.record_copies()) {
    const uint32_t entry = container.lower_bound(copy.header.key());
    if (graph.damage(entry).empty()) by_file_.try_emplace(copy.file, entry);
  }
  for (const auto& [damage, count] : unreadable) {
    container.add_problem(fmt::format("{} ({}); pipelines are compiled with {}, which can change their statistics",
                                      damage, counted(count, "record"), first_ ? "another record" : "no record"));
  }
  follow_links(container, graph);
}

void Applications::follow_links(Container& container, const Graph& graph) {
  Container::Reader reader(container);
  std::map<std::string, uint64_t> unreadable;
  for (const StoredEntry& entry : container.take_links()) {
    try {
      const std::string payload = unpack_payload(entry.header, reader.stored_bytes(entry));
      const Document document(entry.header.key(), payload);
      const Json& link = document.object();
      const EntryKey target{static_cast<Tag>(link.at("tag").as_unsigned(UINT8_MAX)), link.at("hash").as_hash()};
      const std::optional<size_t> record = container.find({Tag::Application, link.at("application").as_hash()});
      if (!pipeline_type_of(target.tag) || !record || !graph.damage(*record).empty()) continue;
      const std::optional<size_t> pipeline = container.find(target);
      if (!pipeline) continue;
      linked_.resize(container.entries().size(), unlinked);
      linked_[*pipeline] = std::min<uint32_t>(linked_[*pipeline], *record);
    } catch (const Damaged& damage) {
      ++unreadable[damage.what()];
    }
  }
  for (const auto& [damage, count] : unreadable) {
    container.add_problem(fmt::format("{} ({}); a pipeline may be compiled with another application's record", damage,
                                      counted(count, "link")));
  }
}

std::optional<uint32_t> Applications::of(uint32_t pipeline) const {
  if (!linked_.empty() && linked_[pipeline] != unlinked) return linked_[pipeline];
  const auto found = by_file_.find(container_.entries()[pipeline].file);
  return found != by_file_.end() ? found->second : first_;
}

}  // namespace fossilstat::fossil
