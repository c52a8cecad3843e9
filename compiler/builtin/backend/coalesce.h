#pragma once

#include <boost/container/small_vector.hpp>

#include "compiler/builtin/backend/liveness.h"

namespace fossilstat::builtin::backend {

// Temps that get their registers together, each at its own offset, so that the copies between them vanish.
struct Bundle {
  struct Stay {
    uint32_t start, end, value;
  };
  // What one register holds and when, in order and without overlaps.
  using Column = boost::container::small_vector<Stay, 1>;

  boost::container::small_vector<Column, 1> columns;  // none once it has been merged into another
  bool is_vector = false;
  uint8_t alignment = 1;
  bool is_argument = false;  // its register is given
  bool likes_vcc = false;    // an instruction is shorter if it is there
  Reg hint;                  // where a copy of an argument would vanish
  Reg reg;
};

// How much to merge. Each step saves instructions, and can cost registers.
enum class Coalescing : uint8_t {
  Ties,        // plain copies, and nothing with a tuple
  ShortParts,  // also the parts of a tuple that soon die, and so do not leave the file full of holes
  Copies,
  Accumulators
};

class Bundles {
 public:
  Bundles(const Program& program, const LiveRanges& ranges, Coalescing level);

  std::vector<Bundle>& all() { return bundles_; }
  Reg register_of(uint32_t temp);

 private:
  struct Member {
    uint32_t host;
    int offset;
  };
  struct Affinity;

  void make_one_for_each_temp(const Program& program, const LiveRanges& ranges);
  static std::vector<Affinity> find_affinities(const Program& program, const LiveRanges& ranges, Coalescing level);
  Member find(uint32_t temp);
  void merge(const Affinity& affinity);
  void note_preferences(const Instruction& instruction);

  std::vector<Bundle> bundles_;  // by the temp that started each
  std::vector<Member> members_;
};

}  // namespace fossilstat::builtin::backend
