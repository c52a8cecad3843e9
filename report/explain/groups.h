#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "report/comparison.h"
#include "report/explain/profile.h"

namespace fossilstat::explaining {

enum class ChangeKind : uint8_t {
  Mix,         // some instructions came or went
  MoreLoops,   // or deeper ones
  FewerLoops,  // or shallower ones
  SubgroupSize,
  MoreSpilling,  // by the statistics that have that role
  LessSpilling,
  Order,
  Operands,  // the same work in the same order
  Waits,     // only waits and copies moved or changed their operands
  Registers,
  SameAssembly,
  NoAssembly,  // the compiler gives none
  Other,
};

std::string_view name_of(ChangeKind kind);  // "mix", "more_loops"

// How one affected shader changed. Grouping needs nothing else of it.
struct ShaderChange {
  Mix mix;                      // after - before
  Both<uint32_t> instructions;  // in the assembly
  Both<uint32_t> subgroup_size;
  Both<Number> spilling;
  int loops = 0;                          // the sign of their change
  ChangeKind finest = ChangeKind::Other;  // from Order to NoAssembly: what changed if the mix did not
};

// The part of a change that the assembly tells.
ShaderChange change_between(const Profile& before, const Profile& after);

struct MnemonicChange {
  std::string mnemonic;
  int64_t count = 0;
};

struct Cluster {
  ChangeKind kind = ChangeKind::Other;
  std::string title;                // "v_mul_f32 + v_add_f32 became v_fma_f32"
  std::vector<uint32_t> members;    // indices of changes, rising
  uint32_t example = 0;             // the smallest member that shows all that the title says
  std::vector<MnemonicChange> mix;  // summed over the members, the largest first
};

// Puts each change in exactly one cluster, the largest cluster first. What `limit` clusters do not hold is in one more
// of the kind Other, which is last. Time is linear in the number of changes.
std::vector<Cluster> cluster_changes(std::span<const ShaderChange> changes, const Vocabulary& vocabulary, size_t limit);

}  // namespace fossilstat::explaining
