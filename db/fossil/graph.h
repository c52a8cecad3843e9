#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/digest.h"
#include "core/run_table.h"
#include "db/fossil/container.h"

namespace fossilstat::fossil {

// Which entries of a container refer to which, explored on demand and remembered. Entries go by their index.
class Graph {
 public:
  explicit Graph(const Container& container) : container_(container), nodes_(container.entries().size()) {
    reasons_.intern("");
  }

  // Reads `entry` and all it refers to, where that has not been done. The other members need this first.
  void explore(uint32_t entry, Container::Reader& reader);

  // Does the reading that exploring `entries` will need, in the order of the files and on several threads.
  void read_ahead(std::vector<uint32_t> entries, unsigned threads);

  bool is_explored(uint32_t entry) const { return nodes_[entry].state != State::Unvisited; }

  // Why the entry or something it needs is unusable; empty when all is well.
  const std::string& damage(uint32_t entry) const { return reasons_[nodes_[entry].damage]; }
  // What the explored entries refer to and the container lacks.
  const std::set<EntryKey>& missing() const { return missing_; }
  // Of the entry's own bytes: the inflated ones, but the stored ones of a module.
  const Digest& digest(uint32_t entry) const { return nodes_[entry].digest; }
  // A sound entry and all it needs, each once and after what it refers to.
  std::vector<uint32_t> closure(uint32_t entry);
  // Whether `stored` are still the bytes that were explored.
  bool is_unchanged(uint32_t entry, std::string_view stored) const;

 private:
  enum class State : uint8_t { Unvisited, Open, Done };
  static constexpr uint32_t none = UINT32_MAX;

  struct Node {
    Digest digest;
    uint32_t stored_check = 0;
    uint32_t first_edge = 0;
    uint32_t edge_count = 0;
    uint32_t base = none;
    uint32_t damage = 0;        // in reasons_
    uint8_t library_depth = 0;  // 0 when it links none
    State state = State::Unvisited;
    bool is_read = false;
    bool in_cycle = false;  // or leads to one
    bool collected = false;
  };

  // What an entry's own bytes say.
  struct Reading {
    Digest digest;
    uint32_t stored_check = 0;
    uint32_t base = none;
    std::vector<uint32_t> targets;
    std::vector<EntryKey> missing;
    std::string damage;
  };

  std::span<const uint32_t> edges(const Node& node) const { return {edges_.data() + node.first_edge, node.edge_count}; }
  Reading read(uint32_t entry, Container::Reader& reader) const;
  void read_in_parallel(std::span<const uint32_t> entries, unsigned threads);
  void keep(uint32_t entry, const Reading& reading);
  void finish(uint32_t entry);
  void collect(uint32_t entry, std::vector<uint32_t>& closure);

  const Container& container_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> edges_;
  std::set<EntryKey> missing_;
  StringPool reasons_;
};

}  // namespace fossilstat::fossil
