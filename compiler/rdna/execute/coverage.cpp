#include "compiler/rdna/execute/coverage.h"

#include <algorithm>

namespace fossilstat::rdna {
namespace {

// A hash of each instruction and the one before it. A jump's distance changes with what lies between.
std::vector<uint64_t> pair_hashes(const Shader& shader) {
  std::vector<uint64_t> hashes;
  uint64_t previous = 0;
  for (const auto& step : shader.program.steps()) {
    auto own = static_cast<uint64_t>(step.instruction.op);
    for (uint32_t at = step.position; at < step.next && !isa::info(step.instruction.op).has(isa::flag::jumps); ++at)
      own = emulator::scramble(own + shader.binary.words[at]);
    hashes.push_back(own + 3 * previous);
    previous = own;
  }
  return hashes;
}

}  // namespace

Coverage::Coverage(const Shader& before, const Shader& after) {
  std::vector<uint64_t> old = pair_hashes(before);
  std::ranges::sort(old);
  for (const uint64_t hash : pair_hashes(after)) is_changed_.push_back(!std::ranges::binary_search(old, hash));
  changed = std::count(is_changed_.begin(), is_changed_.end(), true);
  has_run_.resize(is_changed_.size());
}

uint32_t Coverage::add(const Run& after) {
  std::vector<bool> is_waiting = is_changed_;
  uint32_t count = 0;
  for (const emulator::Wave& wave : after.group.waves) {
    for (const auto [index, exec] : wave.trace) {
      if (!is_waiting[index]) continue;
      const isa::OpInfo& op = isa::info(after.shader.program.steps()[index].instruction.op);
      if (exec == 0 && op.format >= isa::Format::Vop1 && op.has(isa::flag::reads_exec)) continue;
      is_waiting[index] = false;
      ++count;
      ran += !has_run_[index];
      has_run_[index] = true;
    }
  }
  return count;
}

}  // namespace fossilstat::rdna
