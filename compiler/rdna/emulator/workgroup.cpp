#include "compiler/rdna/emulator/workgroup.h"

#include "compiler/rdna/emulator/units.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Format;
using isa::Op;

constexpr uint32_t no_step = ~0U;
constexpr unsigned global_shared_bytes = 512;  // drivers keep a few counters there
enum class Progress : uint8_t { Running, AtBarrier, Ended };

bool is_taken(Wave& wave, Op op) {
  switch (op) {
    case Op::s_cbranch_scc0: return wave.need(wave.scc, "the branch's SCC") == 0;
    case Op::s_cbranch_scc1: return wave.need(wave.scc, "the branch's SCC") != 0;
    case Op::s_cbranch_vccz: return wave.need(wave.read(isa::vcc, wave.mask_dwords()), "the branch's VCC") == 0;
    case Op::s_cbranch_vccnz: return wave.need(wave.read(isa::vcc, wave.mask_dwords()), "the branch's VCC") != 0;
    case Op::s_cbranch_execz: return wave.exec() == 0;
    case Op::s_cbranch_execnz: return wave.exec() != 0;
    default: return true;
  }
}

void send_message(Wave& wave, int32_t message) {
  if (message != isa::message_allocate) return wave.messages.push_back(message);
  if (wave.allocation) throw Fault("it has asked for room to export before");
  wave.allocation = wave.need(wave.read(isa::m0), "M0");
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
    case Op::s_waitcnt_depctr:
      // Bits 2 to 4 count the memory instructions that have not yet read their sources.
      if ((in.mods.offset & 0x1c) == 0) wave.counters.wait_until_sent();
      break;
    case Op::s_sendmsg: send_message(wave, in.mods.offset); break;
    case Op::s_round_mode: wave.float_mode.set_rounding(in.mods.offset); break;
    case Op::s_denorm_mode: wave.float_mode.set_denormals(in.mods.offset); break;
    case Op::s_code_end: throw Fault("it runs into the padding");
    case Op::s_sleep:
    case Op::s_nop:
    case Op::s_clause:
    case Op::s_inst_prefetch:
    case Op::s_setprio: break;
    default: throw lacks("this instruction");
  }
  return Progress::Running;
}

Progress run_instruction(Workgroup& group, Wave& wave, const isa::Instruction& in) {
  const isa::OpInfo& op = isa::info(in.op);
  switch (isa::interpolates(op) ? Format::Vintrp : op.format) {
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
    case Format::Mimg: run_image(wave, in, group.world); break;
    case Format::Exp: run_export(wave, in); break;
    default: run_vector(wave, in);
  }
  return Progress::Running;
}

Progress run_to_barrier(Workgroup& group, Wave& wave) {
  const Program& program = group.program;
  Progress progress = Progress::Running;
  while (progress == Progress::Running) {
    const std::optional<uint32_t> index = program.index_at(wave.position);
    if (!index) {
      const Op last = wave.trace.empty() ? Op::none : program.steps()[wave.trace.back().index].instruction.op;
      wave.has_left = last == Op::s_setpc_b64 && wave.model.tolerant;
      if (wave.has_left) return Progress::Ended;
      throw Fault("no instruction begins at byte {:#x}", 4 * wave.position);
    }
    const Program::Step& step = program.steps()[*index];
    wave.position = step.next;
    try {
      if (wave.trace.size() >= program.step_limit)
        throw Fault("still running after {} instructions", program.step_limit).as(Fault::Kind::Endless);
      wave.trace.push_back({*index, wave.exec_value().bits});
      progress = run_instruction(group, wave, step.instruction);
      if (group.watcher) group.watcher(wave, step.instruction);
    } catch (const Fault& fault) {
      throw Fault("wave {}, {}: {}", wave.number, program.describe(*index), fault.what()).as(fault.kind);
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
      throw Fault("byte {:#x}: a clause of {} holds more than one kind of memory instruction",
                  4 * steps.front().position, length);
  }
}

}  // namespace

Program::Program(std::span<const uint32_t> code, unsigned lane_count)
    : wave_size(lane_count), index_at_(code.size(), no_step) {
  steps_.reserve(code.size());
  for (size_t position = 0; position < code.size();) {
    index_at_[position] = steps_.size();
    Step& step = steps_.emplace_back(Step{.position = static_cast<uint32_t>(position)});
    step.instruction = isa::decode(code, position, wave_size);
    step.next = position;
    if (const std::string_view rule = isa::broken_hardware_rule(step.instruction); !rule.empty())
      throw Fault("{}: {}", describe(steps_.size() - 1), rule);
  }
  for (size_t i = 0; i < steps_.size(); ++i)
    if (steps_[i].instruction.op == Op::s_clause) check_clause(std::span(steps_).subspan(i));
}

std::optional<uint32_t> Program::index_at(size_t position) const {
  if (position >= index_at_.size() || index_at_[position] == no_step) return std::nullopt;
  return index_at_[position];
}

std::string Program::describe(uint32_t index) const {
  return fmt::format("byte {:#x}, `{}`", 4 * steps_[index].position, isa::to_text(steps_[index].instruction));
}

Workgroup::Workgroup(const Program& code, World& outside, size_t wave_count, const Model& model)
    : program(code),
      world(outside),
      shared(code.shared_bytes),
      global_shared(global_shared_bytes, Value{}),
      visibility(wave_count) {
  waves.reserve(wave_count);
  while (waves.size() < wave_count) {
    Wave& wave = waves.emplace_back(code.vgpr_count, code.scratch_bytes_per_lane, code.wave_size);
    wave.number = waves.size() - 1;
    wave.model = model;
    wave.trace.reserve(code.steps().size());
    if (code.has_shared_vgprs) wave.add_shared_vgprs();
    wave.float_mode = code.float_mode;
  }
}

void Workgroup::run() {
  std::vector<Progress> progress(waves.size(), Progress::Running);
  for (bool waiting = true; waiting; visibility.pass_barrier(waves, !program.spans_compute_units)) {
    waiting = false;
    for (size_t turn = 0; turn < waves.size(); ++turn) {
      const size_t i = waves[turn].model.last_wave_first ? waves.size() - 1 - turn : turn;
      if (progress[i] != Progress::Ended) progress[i] = run_to_barrier(*this, waves[i]);
      waiting |= progress[i] == Progress::AtBarrier;
    }
  }
}

}  // namespace fossilstat::rdna::emulator
