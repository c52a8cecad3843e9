#include "compiler/builtin/backend/dependences.h"

#include <algorithm>
#include <numeric>

namespace fossilstat::builtin::backend {

Dependences::Resource& Dependences::resource(uint32_t id) {
  if (resources_[id].round != round_) resources_[id] = {round_};
  return resources_[id];
}

void Dependences::read(uint32_t id, bool carries_value) {
  Resource& state = resource(id);
  if (state.writer != nobody && state.writer != current_) edges_.push_back({state.writer, current_, carries_value});
  readers_.push_back({current_, state.last_reader});
  state.last_reader = readers_.size() - 1;
}

void Dependences::write(uint32_t id, bool carries_value) {
  Resource& state = resource(id);
  if (state.writer != nobody && state.writer != current_) edges_.push_back({state.writer, current_, carries_value});
  for (uint32_t reader = state.last_reader; reader != nobody; reader = readers_[reader].previous)
    if (readers_[reader].instruction != current_) edges_.push_back({readers_[reader].instruction, current_, false});
  state = {round_, current_};
}

void Dependences::add_registers(const Instruction& instruction) {
  bool reads_exec = instruction.has(isa::flag::reads_exec) || instruction.is_reduction();
  for (const Operand& operand : instruction.operands) {
    if (operand.is_temp())
      read(fixed_resource_count + operand.id(), true);
    else if (operand.reg == isa::m0)
      read(M0, true);
    else if (operand.reg == isa::scc)
      write(Scc, true);
    reads_exec |= operand.reg == isa::exec || operand.reg == isa::exec_hi ||
                  (instruction.pseudo == Pseudo::Spill && operand.is_vgpr());
  }
  // Those that merely spoil SCC count as its readers: they may pass each other, but not enter a stretch that uses it.
  if (instruction.has(isa::flag::writes_scc) || instruction.is_reduction()) read(Scc, false);
  for (const Operand& def : instruction.defs) {
    if (def.is_temp())
      write(fixed_resource_count + def.id());
    else if (def.reg == isa::m0)
      write(M0);
    else if (def.reg == isa::scc)
      write(Scc);
    reads_exec |= instruction.is_pseudo() && def.is_vgpr();
  }
  if (writes_exec(instruction))
    write(Exec);
  else if (reads_exec)
    read(Exec, false);
}

void Dependences::add_memory(const Instruction& instruction) {
  if (instruction.is(Format::Exp)) write(Exports);
  const bool is_fence = instruction.pseudo == Pseudo::Barrier || instruction.is(Format::Sopp) ||
                        (instruction.is_volatile && instruction.storage == 0);
  const unsigned storage = is_fence ? mir::storage::global | mir::storage::shared : instruction.storage;
  const bool is_write = is_fence || instruction.is_volatile || instruction.pseudo == Pseudo::Spill ||
                        instruction.has(isa::flag::stores | isa::flag::atomic);
  for (uint32_t id = FirstStorage; id < fixed_resource_count; ++id) {
    if ((storage >> (id - FirstStorage) & 1) == 0) continue;
    if (is_write)
      write(id);
    else
      read(id, false);
  }
}

void Dependences::analyse(std::span<Instruction* const> instructions) {
  ++round_;
  readers_.clear();
  edges_.clear();
  current_ = 0;
  for (const Instruction* instruction : instructions) {
    add_registers(*instruction);
    add_memory(*instruction);
    ++current_;
  }
  first_.assign(current_ + 1, 0);
  for (const Edge& edge : edges_) ++first_[edge.from];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  by_source_.resize(edges_.size());
  for (const Edge& edge : edges_) by_source_[--first_[edge.from]] = edge;
}

}  // namespace fossilstat::builtin::backend
