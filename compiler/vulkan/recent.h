#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "core/digest.h"

namespace fossilstat::vulkan {

// Keeps the most recently used values alive.
template <class Value>
class Recent {
 public:
  explicit Recent(size_t capacity) : capacity_(capacity) {}

  // Null when it is not there.
  std::shared_ptr<Value> find(const Digest& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    order_.splice(order_.begin(), order_, found->second);
    return found->second->second;
  }

  void keep(const Digest& key, std::shared_ptr<Value> value) {
    if (const auto old = places_.find(key); old != places_.end()) order_.erase(old->second);
    places_[key] = order_.emplace(order_.begin(), key, std::move(value));
    if (order_.size() <= capacity_) return;
    places_.erase(order_.back().first);
    order_.pop_back();
  }

 private:
  using Order = std::list<std::pair<Digest, std::shared_ptr<Value>>>;

  size_t capacity_;
  Order order_;  // the most recent first
  std::unordered_map<Digest, typename Order::iterator, DigestHash> places_;
};

}  // namespace fossilstat::vulkan
