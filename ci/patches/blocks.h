#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finds the stat blocks in a commit message, and tells whose they are.
namespace fossilstat::ci {

enum class BlockKind : uint8_t { Fossil, ShaderDb };

// What was measured.
struct Measured {
  BlockKind kind = BlockKind::Fossil;
  std::vector<std::string> gpus;        // in all their spellings
  std::vector<std::string> titles;      // that the user gave them
  std::string driver;                   // which a title may name too
  std::vector<std::string> statistics;  // as blocks print them
  // Whether a name is that of another statistic, which an older block may have.
  std::function<bool(std::string_view)> is_statistic = [](std::string_view) { return false; };
};

struct BlockLines {
  size_t begin = 0;
  size_t end = 0;
  // It has the measured format, and a title that names measured GPUs and nothing else. `begin` is then that title.
  bool is_measured = false;
};

// Of either format, in order. The first of `lines` is the subject, which is part of no block.
std::vector<BlockLines> find_blocks(std::span<const std::string_view> lines, const Measured& measured);

// "Foz-DB Vega10: No changes."
bool says_no_changes(std::string_view line);

}  // namespace fossilstat::ci
