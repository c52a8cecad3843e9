#pragma once

#include <algorithm>
#include <cstddef>

#include "compiler/builtin/mir/mir.h"

namespace fossilstat::builtin::mir {

// A block's instructions, for a pass that goes through the whole program in one direction. A long program does not fit
// in the processor's cache, where most passes would mainly wait for memory, so this asks early for what comes next.
template <int direction>
class Walk {
 public:
  // `block` is one of `program`'s, and must keep its list meanwhile.
  Walk(const Program& program, const Block& block) : list_(block.instructions) {
    if (program.blocks.size() < few_blocks) return;
    const auto after = [&](ptrdiff_t distance) {
      const auto index = static_cast<size_t>(&block - program.blocks.data() + direction * distance);
      return index < program.blocks.size() ? List(program.blocks[index].instructions) : List();
    };
    __builtin_prefetch(after(2 * blocks_ahead).data());
    const List soon = after(blocks_ahead);
    for (size_t step = 0; step < std::min(soon.size(), instructions_ahead); ++step) fetch(at(soon, step));
  }

  struct Iterator {
    using difference_type = ptrdiff_t;
    using value_type = Instruction*;

    std::span<Instruction* const> list;
    size_t step = 0;

    Instruction* operator*() const { return at(list, step); }
    Iterator& operator++() {
      look_ahead(list, step++);
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(const Iterator& other) const { return step == other.step; }
  };
  Iterator begin() const { return {list_, 0}; }
  Iterator end() const { return {list_, list_.size()}; }

  // For a loop that keeps its own count.
  [[gnu::always_inline]] static void look_ahead(std::span<Instruction* const> list, size_t step) {
    if (step + instructions_ahead < list.size()) fetch(at(list, step + instructions_ahead));
  }

 private:
  using List = std::span<Instruction* const>;
  static constexpr size_t few_blocks = 256, instructions_ahead = 24;
  static constexpr ptrdiff_t blocks_ahead = 8;

  static Instruction* at(List list, size_t step) { return list[direction > 0 ? step : list.size() - 1 - step]; }

  // Its operands mostly lie just behind it. GCC drops the call to a function that only prefetches, unless it is
  // inlined.
  [[gnu::always_inline]] static void fetch(const Instruction* instruction) {
    constexpr size_t line = 64;
    const auto* bytes = reinterpret_cast<const char*>(instruction);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + line);
    __builtin_prefetch(bytes + 2 * line);
    __builtin_prefetch(bytes + 3 * line);
  }

  List list_;
};

using Forwards = Walk<1>;
using Backwards = Walk<-1>;

// The whole of a structured program.
inline Forwards walk_body(const Program& program) { return {program, program.blocks[0]}; }

}  // namespace fossilstat::builtin::mir
