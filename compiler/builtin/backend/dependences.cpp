#include "compiler/builtin/backend/dependences.h"

namespace fossilstat::builtin::backend {

Dependences::Resource& Dependences::resource(uint32_t id) {
  if (resources_[id].round != round_) resources_[id] = {round_};
  return resources_[id];
}

void Dependences::follow(uint32_t earlier, bool carries_value) {
  if (earlier != nobody && earlier != current_) edges_[earlier].push_back({current_, carries_value});
}

void Dependences::read(uint32_t id, bool carries_value) {
  Resource& state = resource(id);
  follow(state.writer, carries_value);
  state.readers.push_back(current_);
}

void Dependences::write(uint32_t id, bool carries_value) {
  Resource& state = resource(id);
  follow(state.writer, carries_value);
  for (const uint32_t reader : state.readers) follow(reader, false);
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
  if (instruction.is(Format::Exp) || instruction.op == Op::s_sendmsg) write(Exports);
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
  edges_.assign(instructions.size(), {});
  for (current_ = 0; current_ < instructions.size(); ++current_) {
    add_registers(*instructions[current_]);
    add_memory(*instructions[current_]);
  }
}

}  // namespace fossilstat::builtin::backend
