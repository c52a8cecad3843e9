#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "report/explain/vocabulary.h"

namespace fossilstat::explaining {

struct TermCount {
  uint32_t term = 0;  // in the Vocabulary
  int32_t count = 0;
};

// Ordered by term, with no count of 0.
using Mix = std::vector<TermCount>;

// What grouping needs of a shader's assembly. Its size follows the number of distinct mnemonics.
struct Profile {
  Mix mix;
  uint32_t instructions = 0;
  uint32_t loops = 0;  // labels that a later instruction jumps to
  uint32_t loop_depth = 0;
  // Hashes, each of which sees more than the one before.
  uint64_t order = 0;     // of the operations that do work
  uint64_t operands = 0;  // of their lines, but for register numbers
  uint64_t shape = 0;     // of every instruction's line, likewise
  uint64_t text = 0;      // of every instruction's line
};

Profile profile_of(std::string_view assembly, Vocabulary& vocabulary);

// after - before
Mix mix_change(const Mix& before, const Mix& after);

}  // namespace fossilstat::explaining
