#include "db/fossil/graph.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "core/error.h"
#include "core/interrupt.h"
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
    if (node.state != State::Unvisited) continue;
    node.state = State::Open;
    if (!node.is_read) keep(visit.entry, read(visit.entry, reader));
    stack.push_back({visit.entry, true});
    for (const uint32_t target : edges(node)) stack.push_back({target, false});
    if (node.base != none) stack.push_back({node.base, false});
  }
}

// In waves: the entries given, then what they refer to, and so on.
void Graph::read_ahead(std::vector<uint32_t> entries, unsigned threads) {
  while (true) {
    std::erase_if(entries, [&](uint32_t entry) { return std::exchange(nodes_[entry].is_read, true); });
    if (entries.empty()) return;
    std::ranges::sort(entries, {}, [&](uint32_t entry) {
      const StoredEntry& stored = container_.entries()[entry];
      return std::pair<uint64_t, uint64_t>(stored.file, stored.offset);
    });
    const auto first_edge = static_cast<ptrdiff_t>(edges_.size());
    read_in_parallel(entries, threads);
    entries.assign(edges_.begin() + first_edge, edges_.end());
  }
}

void Graph::read_in_parallel(std::span<const uint32_t> entries, unsigned threads) {
  constexpr size_t batch_size = 512;
  std::atomic<size_t> next = 0;
  std::mutex keeping;
  const auto work = [&] {
    Container::Reader reader(container_);
    for (size_t first = next.fetch_add(batch_size); first < entries.size(); first = next.fetch_add(batch_size)) {
      check_interrupt();
      const std::span batch = entries.subspan(first, std::min(batch_size, entries.size() - first));
      std::vector<Reading> readings;
      readings.reserve(batch.size());
      for (const uint32_t entry : batch) readings.push_back(read(entry, reader));
      const std::scoped_lock lock(keeping);
      for (size_t i = 0; i < batch.size(); ++i) keep(batch[i], readings[i]);
    }
  };
  // Small archives are read side by side already.
  constexpr size_t least_for_a_thread = 8 * batch_size;
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min<size_t>(threads, entries.size() / least_for_a_thread); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

Graph::Reading Graph::read(uint32_t entry, Container::Reader& reader) const {
  const EntryHeader& header = container_.entries()[entry].header;
  Reading reading;
  try {
    const std::string stored = reader.stored_bytes(container_.entries()[entry]);
    const Digest digest = digest_of(stored);
    reading.stored_check = static_cast<uint32_t>(digest.low);
    if (header.tag == Tag::ShaderModule) {
      check_crc(header, stored);
      reading.digest = Digester().add(digest).add(header.size).add(static_cast<uint64_t>(header.storage)).finish();
      return reading;
    }

    const std::string payload = unpack_payload(header, stored);
    reading.digest = digest_of(payload);
    const References references = references_of(header.tag, Document(header.key(), payload).object());
    for (const EntryKey key : references.needed) {
      if (const std::optional<size_t> target = container_.find(key)) {
        reading.targets.push_back(*target);
      } else {
        reading.missing.push_back(key);
      }
    }
    if (!reading.missing.empty()) {
      const Tag tag = reading.missing[0].tag;
      reading.damage = fmt::format("missing {}", tag == header.tag ? "pipeline library" : name_of(tag));
    } else if (references.base != 0) {
      reading.base = container_.find({header.tag, references.base}).value_or(none);
    }
  } catch (const Damaged& damage) {
    reading.damage = damage.what();
  }
  return reading;
}

void Graph::keep(uint32_t entry, const Reading& reading) {
  Node& node = nodes_[entry];
  node.is_read = true;
  node.digest = reading.digest;
  node.stored_check = reading.stored_check;
  node.base = reading.base;
  node.first_edge = edges_.size();
  node.edge_count = reading.targets.size();
  edges_.insert(edges_.end(), reading.targets.begin(), reading.targets.end());
  missing_.insert(reading.missing.begin(), reading.missing.end());
  if (!reading.damage.empty()) node.damage = reasons_.intern(reading.damage);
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
