#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace fossilstat::rdna::emulator {

// A Cell for each dword of a 64-bit address space. They are kept in pages, as neighbouring lanes mostly stay in one.
template <class Cell>
class SparseWords {
 public:
  SparseWords() = default;
  SparseWords(SparseWords&&) noexcept = default;
  SparseWords& operator=(SparseWords&&) noexcept = default;

  Cell& operator[](uint64_t address) {
    if (last_ == nullptr || address / page_bytes != last_number_) {
      last_number_ = address / page_bytes;
      last_ = &pages_[last_number_];
    }
    return (*last_)[address % page_bytes / 4];
  }

  // A default Cell where there is none.
  Cell at(uint64_t address) const {
    if (last_ != nullptr && address / page_bytes == last_number_) return (*last_)[address % page_bytes / 4];
    if (pages_.empty()) return {};
    const auto found = pages_.find(address / page_bytes);
    return found == pages_.end() ? Cell{} : found->second[address % page_bytes / 4];
  }

  // Calls visit(address, cell) for the cells that were made, and for some default ones.
  void for_each(const auto& visit) const {
    for (const auto& [number, page] : pages_)
      for (unsigned i = 0; i < page.size(); ++i) visit(number * page_bytes + 4 * i, page[i]);
  }

  size_t bytes() const { return pages_.size() * sizeof(Page); }

 private:
  static constexpr unsigned page_bytes = 64;
  using Page = std::array<Cell, page_bytes / 4>;

  std::unordered_map<uint64_t, Page> pages_;
  uint64_t last_number_ = 0;
  Page* last_ = nullptr;
};

}  // namespace fossilstat::rdna::emulator
