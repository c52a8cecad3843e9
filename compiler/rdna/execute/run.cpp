#include "compiler/rdna/execute/run.h"

#include <algorithm>

#include "compiler/rdna/emulator/transfer.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::rdna {
namespace {

using emulator::Value;
using emulator::Wave;

// Items of Message.
constexpr unsigned pixel_survives = 0, allocation_request = 1, other_messages = 2, jump_target = 3, missing_done = 4;
constexpr uint16_t no_varying = 0xffff;

emulator::Model tolerant(emulator::Model model, const Occasion& occasion) {
  model.tolerant = true;
  model.splits_fma |= occasion.splits_fma;
  return model;
}

class Collector {
 public:
  Collector(Run& run, const Wave& wave, uint64_t live)
      : run_(run), binary_(run.shader.binary), wave_(wave), live_(live) {}

  void collect() {
    const bool is_fragment = binary_.stage == HardwareStage::Fragment;
    const uint32_t last = wave_.trace.size() - 1;
    if (is_fragment) live_ &= wave_.has_left ? wave_.trace.back().exec : wave_.valid_pixels;
    emulator::for_lanes(is_fragment ? live_ : 0,
                        [&](unsigned lane) { add(Space::Message, pixel_survives, lane, {1}, last); });
    if (wave_.allocation) add(Space::Message, allocation_request, 0, {*wave_.allocation}, last);
    if (wave_.has_left) add(Space::Message, jump_target, 0, {emulator::scramble(wave_.position)}, last);
    const auto first = wave_.exports.begin();
    if (first != wave_.exports.end() && first->first < isa::export_target::prim && !wave_.exported_done)
      add(Space::Message, missing_done, 0, {1}, last);
    uint64_t messages = 0;
    for (const uint32_t message : wave_.messages) messages = emulator::scramble(messages + message);
    if (messages != 0) add(Space::Message, other_messages, 0, {messages}, last);
    for (const auto& [target, output] : wave_.exports)
      for (unsigned channel = 0; channel < 4; ++channel)
        if (emulator::lane_of(output.mask, channel)) add_export(target, output, channel);
  }

  void add(Space space, unsigned item, unsigned lane, Value value, uint32_t step, isa::Reg reg = isa::no_reg,
           uint8_t half = 0) {
    run_.world.outputs[place_in(space, item << thread_bits | (wave_.number * wave_.size + lane))] = {
        static_cast<uint32_t>(value.bits),
        static_cast<uint32_t>(value.undefined),
        step,
        reg.code,
        static_cast<uint8_t>(wave_.number),
        static_cast<uint8_t>(lane),
        15,
        half};
  }

  uint64_t live() const { return live_; }

 private:
  void add_export(unsigned target, const emulator::Export& output, unsigned channel) {
    const unsigned source = output.compressed ? channel / 2 : channel,
                   dword = 4 * (target - isa::export_target::param0) + channel;
    const isa::Reg reg = run_.shader.program.steps()[wave_.trace[output.step].index].instruction.src[source];
    const bool is_named = target >= isa::export_target::param0 && dword < binary_.varyings.size();
    if (is_named && binary_.varyings[dword] == no_varying) return;
    emulator::for_lanes(output.lanes & live_, [&](unsigned lane) {
      Value value = output.channels[source][lane];
      // As a float that is as far from its neighbours. A NaN keeps its bits, which may be an integer's.
      if (output.compressed)
        value = emulator::widened(value.field(16 * (channel % 2), 16), {.numeric = isa::Numeric::Float});
      add(is_named ? Space::Varying : Space::Export, is_named ? binary_.varyings[dword] : 4 * target + channel, lane,
          value, output.step, reg, output.compressed ? 1 + channel % 2 : 0);
    });
  }

  Run& run_;
  const Binary& binary_;
  const Wave& wave_;
  uint64_t live_;
};

void collect_outputs(Run& run, const Occasion& occasion, std::span<const uint64_t> live) {
  for (Wave& wave : run.group.waves) {
    Collector collector(run, wave, live[wave.number]);
    collector.collect();
    for (unsigned index = 0; wave.has_left && index < run.shader.binary.vgpr_count; ++index) {
      if (!occasion.epilog_inputs[index]) continue;
      const emulator::Lanes& lanes = wave.read_vector(isa::vgpr(index), collector.live());
      emulator::for_lanes(collector.live(), [&](unsigned lane) {
        collector.add(Space::Epilog, index, lane, lanes[lane], wave.trace.size() - 1, isa::vgpr(index));
      });
    }
  }
  for (uint32_t i = 0; 4 * i < run.group.global_shared.size(); ++i) {
    const Value value = run.group.global_shared.read(4 * i, 4);
    if (value.bits != 0)
      run.world.outputs[place_in(Space::GlobalShared, i)] = {.bits = static_cast<uint32_t>(value.bits),
                                                             .undefined = static_cast<uint32_t>(value.undefined),
                                                             .byte_mask = 15};
  }
}

size_t wave_count(const Binary& binary, const Occasion& occasion) {
  return (crew_of(binary, occasion).count + binary.wave_size - 1) / binary.wave_size;
}

}  // namespace

Run::Run(Shader& code, const Occasion& occasion, uint64_t step_limit, emulator::Model model,
         emulator::Workgroup::Watcher watcher)
    : shader(code),
      world(code, occasion.inputs),
      group(code.program, world, wave_count(code.binary, occasion), tolerant(model, occasion)) {
  code.program.step_limit = step_limit;
  group.watcher = std::move(watcher);
  const std::vector<uint64_t> live = launch(shader, occasion, group);
  try {
    group.run();
    collect_outputs(*this, occasion, live);
  } catch (const emulator::Fault& caught) {
    fault = caught;
  }
}

size_t Run::steps() const {
  size_t steps = 0;
  for (const Wave& wave : group.waves) steps += wave.trace.size();
  return steps;
}

size_t Run::work() const {
  constexpr size_t start = 2500, each_step = 12;
  size_t lanes = 0;
  for (const Wave& wave : group.waves) {
    lanes += start;
    for (const auto [index, exec] : wave.trace)
      lanes += each_step + (isa::info(shader.program.steps()[index].instruction.op).format >= isa::Format::Vop1
                                ? std::bit_width(exec)
                                : 0);
  }
  return lanes / 64;
}

std::string Run::lapse(std::optional<Wave::Lapse> Wave::*which) const {
  for (const Wave& wave : group.waves) {
    if (const auto& found = wave.*which)
      return fmt::format("wave {}, {}: {}", wave.number, shader.program.describe(wave.trace[found->step].index),
                         found->what);
  }
  return {};
}

bool Run::has_defined_output() const {
  bool found = false;
  world.outputs.for_each(
      [&](uint64_t, const Output& output) { found |= output.byte_mask != 0 && output.undefined != ~0U; });
  return found;
}

std::string Run::name_of(uint64_t place) const {
  const uint64_t item = dword_of(place) >> thread_bits;
  const char channel = "xyzw"[(space_of(place) == Space::Texel ? dword_of(place) : item) % 4];
  switch (space_of(place)) {
    case Space::Texel: return fmt::format("channel {} of a texel", channel);
    case Space::Export: return fmt::format("{}.{}", isa::export_target_name(item / 4), channel);
    case Space::Varying: return fmt::format("location {}.{}", item / 4, channel);
    case Space::Epilog: return fmt::format("v{} at the jump to the epilog", item);
    case Space::GlobalShared: return fmt::format("GDS at {:#x}", 4 * dword_of(place));
    case Space::Message:
      return std::array{"whether the pixel survives", "the counts of vertices and primitives", "the messages",
                        "where it jumps to", "an export without `done`"}[item];
    default: return fmt::format("memory at {:#x}", place);
  }
}

}  // namespace fossilstat::rdna
