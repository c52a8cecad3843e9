// Joins the loads of neighbouring descriptors. One scalar load brings up to sixteen dwords, and an image and its
// sampler are twelve.
//
//   i = s_load_dwordx8 p, 0; s = s_load_dwordx4 p, 32     ->     i, s, _ = s_load_dwordx16 p, 0
//
// The loads of each stretch of straight code are sorted by address, and cut greedily into runs of 16 or 8 dwords. A run
// reads past its last descriptor only into padding, since a set may end there.
#include <algorithm>
#include <tuple>

#include "compiler/builtin/combine/combine.h"

namespace fossilstat::builtin::combine {
namespace {

// A joined load happens at its first part's place. Parts further apart would hold their SGPRs too long.
constexpr uint32_t join_reach = 48;

struct DescriptorLoad {
  uint32_t stretch, position;
  mir::Instruction* load;

  auto table() const { return std::tuple(stretch, load->operands[0].bits, load->operands[1].bits); }
  int32_t end() const { return load->mods.offset + static_cast<int32_t>(4 * load->defs[0].dwords()); }
};

std::vector<DescriptorLoad> find_descriptor_loads(const mir::Program& program) {
  std::vector<DescriptorLoad> loads;
  uint32_t stretch = 0, position = 0;
  for (mir::Instruction* instruction : program.body()) {
    stretch += instruction->is_marker() || instruction->pseudo == mir::Pseudo::Discard;
    const bool is_wide = instruction->op == isa::Op::s_load_dwordx4 || instruction->op == isa::Op::s_load_dwordx8;
    if (is_wide && !instruction->mods.glc) loads.push_back({stretch, position, instruction});
    ++position;
  }
  std::ranges::sort(loads, {}, [](const DescriptorLoad& each) {
    return std::tuple(each.table(), each.load->mods.offset, each.position);
  });
  return loads;
}

// How many of the loads, from the first on, fill that many bytes. Zero if they do not.
size_t run_length(std::span<const DescriptorLoad> loads, int32_t bytes) {
  const int32_t end = loads[0].load->mods.offset + bytes;
  uint32_t earliest = loads[0].position, latest = earliest;
  for (size_t i = 1; i < loads.size(); ++i) {
    const DescriptorLoad& next = loads[i];
    earliest = std::min(earliest, next.position);
    latest = std::max(latest, next.position);
    if (next.table() != loads[0].table() || next.load->mods.offset != loads[i - 1].end() || next.end() > end ||
        latest - earliest > join_reach) {
      return 0;
    }
    if (next.end() == end || (next.load->padded && next.end() + 16 == end)) return i + 1;
  }
  return 0;
}

// Returns the split that must follow the joined load.
mir::Instruction* join_run(mir::Program& program, std::span<const DescriptorLoad> run, int32_t bytes, uint32_t place) {
  const int32_t offset = run[0].load->mods.offset;
  std::vector<mir::Operand> parts;
  for (const DescriptorLoad& part : run) {
    parts.push_back(part.load->defs[0]);
    program.body()[part.position] = nullptr;
  }
  if (run.back().end() != offset + bytes) parts.emplace_back(program.make_temp(mir::s4));
  const mir::Operand whole = program.make_temp(mir::sgprs(bytes / 4));
  mir::Instruction* load = program.body()[place] = program.create(
      bytes == 64 ? isa::Op::s_load_dwordx16 : isa::Op::s_load_dwordx8, {&whole, 1}, run[0].load->operands);
  load->mods.offset = offset;
  return program.create(mir::Pseudo::SplitVector, parts, {&whole, 1});
}

}  // namespace

void join_descriptor_loads(mir::Program& program) {
  const std::vector<DescriptorLoad> loads = find_descriptor_loads(program);
  std::vector<mir::Instruction*> splits;  // by the position that each follows
  for (std::span rest(loads); !rest.empty();) {
    const int32_t bytes = run_length(rest, 64) != 0 ? 64 : 32;
    const auto run = rest.first(std::max<size_t>(run_length(rest, bytes), 1));
    rest = rest.subspan(run.size());
    if (run.size() == 1) continue;
    const uint32_t place = std::ranges::min(run, {}, &DescriptorLoad::position).position;
    splits.resize(program.body().size());
    splits[place] = join_run(program, run, bytes, place);
  }
  if (splits.empty()) return;
  std::vector<mir::Instruction*> body;
  body.reserve(splits.size());
  for (size_t position = 0; position < splits.size(); ++position) {
    for (mir::Instruction* instruction : {program.body()[position], splits[position]})
      if (instruction != nullptr) body.push_back(instruction);
  }
  program.body() = std::move(body);
}

}  // namespace fossilstat::builtin::combine
