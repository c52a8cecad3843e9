#include "compiler/rdna/emulator/workgroup.h"

#include "compiler/rdna/emulator/units.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Format;
using isa::Op;

constexpr uint32_t no_step = ~0U;
enum class Progress : uint8_t { Running, AtBarrier, Ended };

bool is_taken(const Wave& wave, Op op) {
  switch (op) {
    case Op::s_cbranch_scc0: return wave.scc.defined("the branch's SCC") == 0;
    case Op::s_cbranch_scc1: return wave.scc.defined("the branch's SCC") != 0;
    case Op::s_cbranch_vccz: return wave.read(isa::vcc, 2).defined("the branch's VCC") == 0;
    case Op::s_cbranch_vccnz: return wave.read(isa::vcc, 2).defined("the branch's VCC") != 0;
    case Op::s_cbranch_execz: return wave.exec() == 0;
    case Op::s_cbranch_execnz: return wave.exec() != 0;
    default: return true;
  }
}

Progress run_control(Wave& wave, const isa::Instruction& in) {
  if (isa::info(in.op).has(isa::flag::jumps)) {
    if (is_taken(wave, in.op)) wave.position += in.mods.offset;
    return Progress::Running;
  }
  switch (in.op) {
    case Op::s_endpgm: return Progress::Ended;
    case Op::s_barrier: return Progress::AtBarrier;
    case Op::s_waitcnt: wave.counters.wait(isa::WaitCounts::unpack(in.mods.offset)); break;
    case Op::s_nop:
    case Op::s_clause:
    case Op::s_inst_prefetch:
    case Op::s_setprio: break;
    default: throw Fault("the emulator lacks this instruction");
  }
  return Progress::Running;
}

Progress run_instruction(Workgroup& group, Wave& wave, const isa::Instruction& in) {
  switch (isa::info(in.op).format) {
    case Format::Sopp: return run_control(wave, in);
    case Format::Sop1:
    case Format::Sop2:
    case Format::Sopk:
    case Format::Sopc: run_scalar(wave, in); break;
    case Format::Smem: run_scalar_memory(wave, in, group); break;
    case Format::Vintrp: run_interpolation(wave, in); break;
    case Format::Ds: run_shared_memory(wave, in, group); break;
    case Format::Mubuf:
    case Format::Mtbuf:
    case Format::Global:
    case Format::Scratch: run_vector_memory(wave, in, group); break;
    case Format::Mimg: run_image(wave, in, group.memory); break;
    case Format::Exp: run_export(wave, in); break;
    default: run_vector(wave, in, group.program.float_mode);
  }
  return Progress::Running;
}

Progress run_to_barrier(Workgroup& group, size_t index, uint64_t& steps) {
  Wave& wave = group.waves[index];
  Progress progress = Progress::Running;
  while (progress == Progress::Running) {
    const size_t position = wave.position;
    const Program::Step& step = group.program.at(position);
    wave.position = step.next;
    try {
      if (++steps > group.program.step_limit)
        throw Fault("still running after {} instructions", group.program.step_limit);
      progress = run_instruction(group, wave, step.instruction);
    } catch (const Fault& fault) {
      throw Fault("wave {}, byte {:#x}, `{}`: {}", index, 4 * position, isa::to_text(step.instruction), fault.what());
    }
  }
  return progress;
}

// The instructions that an s_clause holds together must all be of one kind.
void check_clause(std::span<const Program::Step> steps) {
  const auto kind_of = [&](size_t index) {
    const Format format = index < steps.size() ? isa::info(steps[index].instruction.op).format : Format::Sopp;
    return format == Format::Mtbuf || format == Format::Mimg ? Format::Mubuf
           : format == Format::Scratch                       ? Format::Global
                                                             : format;
  };
  const size_t length = (steps.front().instruction.mods.offset & 63) + 1;
  for (size_t i = 1; i <= length; ++i) {
    if (kind_of(i) != kind_of(1) || (kind_of(i) != Format::Smem && !isa::is_vmem(kind_of(i))))
      throw Fault("a clause of {} holds more than one kind of memory instruction", length);
  }
}

}  // namespace

Program::Program(std::span<const uint32_t> code) : step_at_(code.size(), no_step) {
  for (size_t position = 0; position < code.size();) {
    step_at_[position] = steps_.size();
    const isa::Instruction instruction = isa::decode(code, position);
    if (const std::string_view rule = isa::broken_rule(instruction); !rule.empty())
      throw Fault("`{}`: {}", isa::to_text(instruction), rule);
    steps_.push_back({instruction, position});
  }
  for (size_t i = 0; i < steps_.size(); ++i)
    if (steps_[i].instruction.op == Op::s_clause) check_clause(std::span(steps_).subspan(i));
}

const Program::Step& Program::at(size_t position) const {
  if (position >= step_at_.size() || step_at_[position] == no_step)
    throw Fault("no instruction begins at byte {:#x}", 4 * position);
  return steps_[step_at_[position]];
}

void Visibility::store(size_t wave, uint64_t address, Queue queue, uint32_t number) {
  if (published_.size() > 1) last_stores_[address] = {wave, queue, number};
}

void Visibility::check_load(size_t wave, uint64_t address) const {
  const auto found = last_stores_.find(address);
  if (found == last_stores_.end()) return;
  const Store& store = found->second;
  if (store.wave != wave && store.number > published_[store.wave][static_cast<unsigned>(store.queue)])
    throw Fault("reads what wave {} stored, without a wait and a barrier in between", store.wave);
}

void Visibility::pass_barrier(std::span<const Wave> waves) {
  for (size_t i = 0; i < waves.size(); ++i) published_[i] = waves[i].counters.finished();
}

Workgroup::Workgroup(const Program& code, Memory& address_space, size_t wave_count)
    : program(code),
      memory(address_space),
      waves(wave_count, Wave(code.vgpr_count, code.scratch_bytes_per_lane)),
      shared((code.shared_bytes + 3) / 4, undefined_dword),
      visibility(wave_count) {}

void Workgroup::run() {
  std::vector<Progress> progress(waves.size(), Progress::Running);
  std::vector<uint64_t> steps(waves.size());
  for (bool waiting = true; waiting; visibility.pass_barrier(waves)) {
    waiting = false;
    for (size_t i = 0; i < waves.size(); ++i) {
      if (progress[i] != Progress::Ended) progress[i] = run_to_barrier(*this, i, steps[i]);
      waiting |= progress[i] == Progress::AtBarrier;
    }
  }
}

}  // namespace fossilstat::rdna::emulator
