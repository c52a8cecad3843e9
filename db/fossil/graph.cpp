#include "db/fossil/graph.h"

#include <algorithm>

#include "core/error.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/json.h"
#include "db/fossil/references.h"

namespace fossilstat::fossil {

// Depth first with a stack of our own, as a chain of derivatives can be as long as the archive.
void Graph::explore(uint32_t entry, Container::Reader& reader) {
  struct Visit {
    uint32_t entry;
    bool leaving;
  };
  std::vector<Visit> stack = {{entry, false}};
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    Node& node = nodes_[visit.entry];
    if (visit.leaving) finish(visit.entry);
    if (node.state != State::Unread) continue;
    node.state = State::Open;
    try {
      read(visit.entry, reader);
    } catch (const Damaged& damage) {
      node.damage = reasons_.intern(damage.what());
    }
    stack.push_back({visit.entry, true});
    for (const uint32_t target : edges(node)) stack.push_back({target, false});
    if (node.base != none) stack.push_back({node.base, false});
  }
}

void Graph::read(uint32_t entry, Container::Reader& reader) {
  const EntryHeader& header = container_.entries()[entry].header;
  const std::string stored = reader.stored_bytes(container_.entries()[entry]);
  Node& node = nodes_[entry];
  node.digest = digest_of(stored);
  node.stored_check = static_cast<uint32_t>(node.digest.low);
  if (header.tag == Tag::ShaderModule) {
    check_crc(header, stored);
    node.digest = Digester().add(node.digest).add(header.size).add(static_cast<uint64_t>(header.storage)).finish();
    return;
  }

  const std::string payload = unpack_payload(header, stored);
  node.digest = digest_of(payload);
  const References references = references_of(header.tag, Document(header.key(), payload).object());
  node.first_edge = edges_.size();
  std::optional<Tag> lacking;
  for (const EntryKey key : references.needed) {
    if (const std::optional<size_t> target = container_.find(key)) {
      edges_.push_back(*target);
    } else {
      missing_.insert(key);
      lacking = lacking.value_or(key.tag);
    }
  }
  node.edge_count = edges_.size() - node.first_edge;
  if (lacking) throw Damaged("missing {}", lacking == header.tag ? "pipeline library" : name_of(*lacking));
  if (references.base != 0) node.base = container_.find({header.tag, references.base}).value_or(none);
}

void Graph::finish(uint32_t entry) {
  Node& node = nodes_[entry];
  const auto loops = [&](uint32_t target) { return nodes_[target].state == State::Open || nodes_[target].in_cycle; };
  node.in_cycle = std::ranges::any_of(edges(node), loops) || (node.base != none && loops(node.base));
  node.state = State::Done;
  if (node.in_cycle) node.damage = reasons_.intern("reference cycle among pipelines");

  const auto tag = [&](uint32_t index) { return container_.entries()[index].header.tag; };
  for (const uint32_t target : edges(node)) {
    if (node.damage == 0) node.damage = nodes_[target].damage;
    if (node.damage != 0) return;
    if (tag(target) != tag(entry)) continue;
    node.library_depth = std::max<uint8_t>(node.library_depth, nodes_[target].library_depth + 1);
  }
  if (node.library_depth > archive_limits::library_depth) {
    node.damage =
        reasons_.intern(fmt::format("libraries nested deeper than the limit of {}", archive_limits::library_depth));
  }
}

std::vector<uint32_t> Graph::closure(uint32_t entry) {
  std::vector<uint32_t> closure;
  collect(entry, closure);
  for (const uint32_t member : closure) nodes_[member].collected = false;
  return closure;
}

void Graph::collect(uint32_t entry, std::vector<uint32_t>& closure) {
  if (std::exchange(nodes_[entry].collected, true)) return;
  for (const uint32_t target : edges(nodes_[entry])) collect(target, closure);
  closure.push_back(entry);
}

bool Graph::is_unchanged(uint32_t entry, std::string_view stored) const {
  return nodes_[entry].stored_check == static_cast<uint32_t>(digest_of(stored).low);
}

}  // namespace fossilstat::fossil
