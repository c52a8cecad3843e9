#include "compiler/rdna/execute/launch.h"

#include <algorithm>
#include <utility>

namespace fossilstat::rdna {
namespace {

using emulator::float_bits;
using emulator::low_bits;
using emulator::Wave;

constexpr unsigned merged_system_sgprs = 8;

bool is_merged(HardwareStage stage) { return stage >= HardwareStage::Hull; }
unsigned invocations_of(const Binary& binary) {
  return binary.workgroup_size[0] * binary.workgroup_size[1] * binary.workgroup_size[2];
}

// A merged stage has its first two user SGPRs in front of the hardware's, and the others behind.
unsigned user_sgpr_end(const Binary& binary) {
  return binary.user_sgprs + (is_merged(binary.stage) ? merged_system_sgprs : 0);
}
bool is_user_sgpr(const Binary& binary, unsigned index) {
  return index < user_sgpr_end(binary) && (!is_merged(binary.stage) || index < 2 || index >= merged_system_sgprs);
}

// Kinds of argument, so that each has a place of its own.
enum class Role : uint8_t { UserSgpr, Pointer, Datum, SystemSgpr, Attribute, Other };
uint64_t argument_place(Role role, uint64_t index) {
  return place_in(Space::Argument, index << 3 | static_cast<uint8_t>(role));
}

class Launch {
 public:
  Launch(const Shader& shader, const Occasion& occasion, Wave& wave)
      : shader_(shader),
        binary_(shader.binary),
        occasion_(occasion),
        inputs_(occasion.inputs),
        wave_(wave),
        crew_(crew_of(binary_, occasion)),
        first_(crew_.first + wave.number * wave.size) {}

  uint64_t run() {
    live_ = share_of(crew_.first + crew_.count);
    fill_user_sgprs();
    switch (binary_.stage) {
      case HardwareStage::Compute: compute(); break;
      case HardwareStage::Fragment: fragment(); break;
      case HardwareStage::Vertex: vertex(); break;
      case HardwareStage::Hull: hull(); break;
      default: primitive();
    }
    fill_named_arguments();
    start_attribute_loads();
    wave_.write(isa::exec, {live_}, 2);
    return live_;
  }

 private:
  // Of the workgroup's first so many invocations.
  unsigned count_of(unsigned invocations) const {
    return std::min(invocations - std::min(invocations, first_), wave_.size);
  }
  uint64_t share_of(unsigned invocations) const { return low_bits(count_of(invocations)); }
  uint32_t chance(unsigned about, unsigned thread = 0) const { return inputs_.chance(uint64_t{about} << 32 | thread); }
  double fraction(unsigned about, unsigned thread) const { return chance(about, thread) * 0x1p-32; }

  void set_sgpr(unsigned index, uint32_t value) { wave_.write(isa::sgpr(index), {value}); }
  void set_vgpr(unsigned index, const auto& of_thread) {
    if (index >= binary_.vgpr_count) return;
    emulator::Lanes& lanes = wave_.write_vector(isa::vgpr(index), emulator::all_lanes);
    const unsigned count = binary_.stage == HardwareStage::Fragment ? count_of(crew_.count) : wave_.size;
    for (unsigned lane = 0; lane < count; ++lane) lanes[lane] = {static_cast<uint32_t>(of_thread(first_ + lane))};
  }

  void fill_user_sgprs() {
    const auto use_of = [&](unsigned index) { return shader_.uses.at_start[index]; };
    for (unsigned i = 0; i < user_sgpr_end(binary_); ++i)
      set_sgpr(i, inputs_.for_register(isa::sgpr(i), argument_place(Role::UserSgpr, i), use_of(i)));
    if (occasion_.same_interface) return;
    unsigned pointers = 0, data = 0;
    for (const isa::Reg reg : arguments_read(shader_)) {
      const Use use = use_of(reg.code);
      set_sgpr(reg.code, inputs_.at(is_handle(use) ? argument_place(Role::Pointer, pointers++)
                                                   : argument_place(Role::Datum, data++),
                                    use));
    }
  }

  // Such as offsets into rings and into scratch memory.
  void fill_other_sgprs(unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; ++i) set_sgpr(first + i, 0x10000 * (1 + chance(100 + i) % 8));
  }

  void fill_named_arguments() {
    for (const NamedArgument& argument : binary_.arguments) {
      const isa::Reg reg{argument.reg};
      const uint64_t name = std::hash<std::string>()(argument.name) >> 24;
      const Use use = shader_.uses.at_start[argument.reg % 512];
      if (reg.is_vgpr()) {
        set_vgpr(reg.index(), [&](unsigned thread) {
          return inputs_.at(argument_place(Role::Attribute, name << 10 | thread), use);
        });
      } else if (reg.code < isa::sgpr_count) {
        uint32_t value = argument.name == "constants"
                             ? constants_pointer
                             : inputs_.at(argument_place(Role::Other, name), argument.offset < 0 ? use : Use::Address);
        if (argument.offset >= 0)
          value = inputs_.for_register(reg, 0x8000'0000'0000 + value + argument.offset / 4 * 4, use);
        set_sgpr(reg.code, argument.name == "patch vertices" ? drawn_points() : value);
      }
    }
  }

  // Most seeds run the first workgroups, which most often get past a check of bounds.
  uint32_t workgroup_id(unsigned axis) const {
    if (inputs_.seed % 8 == 6) return chance(1, axis) % 65535;
    return inputs_.seed % 3 != 2 && inputs_.seed != 3 ? 0 : 1 + chance(1, axis) % 2;
  }
  uint32_t first_id(unsigned kind) const { return workgroup_id(kind) * (workgroup_id(kind) > 2 ? 1021 : 1); }

  void compute() {
    const std::array<uint32_t, 3>& size = binary_.workgroup_size;
    unsigned next = binary_.user_sgprs;
    for (unsigned axis = 0; axis < 3; ++axis)
      if (emulator::lane_of(binary_.compute_sgprs, axis)) set_sgpr(next++, workgroup_id(axis));
    const unsigned waves = (invocations_of(binary_) + wave_.size - 1) / wave_.size, own = first_ / wave_.size;
    if (emulator::lane_of(binary_.compute_sgprs, 3))
      set_sgpr(next++, waves | own << 6 | own << 20 | uint32_t{own == 0} << 31);
    fill_other_sgprs(next, 1);
    set_vgpr(0, [&](unsigned thread) { return thread % size[0]; });
    set_vgpr(1, [&](unsigned thread) { return thread / size[0] % size[1]; });
    set_vgpr(2, [&](unsigned thread) { return thread / size[0] / size[1]; });
  }

  // Quads lie far apart, so that they take different branches.
  uint32_t pixel_input(unsigned input, unsigned dword, unsigned thread) const {
    const unsigned quad = thread / 4, x = 2 * (quad % 4 + 4 * (chance(2, quad) % 16)) + thread % 2,
                   y = 2 * (quad / 4 + 4 * (chance(3, quad) % 16)) + thread / 2 % 2;
    const double along =
        0.5 * fraction(4 + dword, quad) + 0.004 * (1 + dword) * (thread % 2) + 0.003 * (3 - dword) * (thread / 2 % 2);
    switch (input) {
      case 8: return float_bits(x + 0.5);
      case 9: return float_bits(y + 0.5);
      case 11: return float_bits(1 + along);
      case 12: return chance(8) % 2 == 0 ? 0 : float_bits(1);         // the facing
      case 13: return (chance(9) % 4) << 8 | (chance(10) % 3) << 16;  // the sample and the layer
      case 14: return emulator::lane_of(live_, thread % wave_.size) ? 1 + chance(11, thread) % 15 : 0;  // the coverage
      case 15: return x | y << 16;
      default: return float_bits(along + 0.001 * input + (dword == 2 ? 1 : 0));
    }
  }

  void fragment() {
    // By the bits of SPI_PS_INPUT_ADDR: the kinds of barycentrics, the stipple, the position, and four integers.
    constexpr std::array<uint8_t, 16> dwords = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    live_ = 0;
    for (unsigned lane = 0; lane < count_of(crew_.count); lane += 4) {
      const uint32_t covered = chance(12, (first_ + lane) / 4);
      live_ |= uint64_t{covered % 2 == 0 ? 15 : 1 + covered / 2 % 15} << lane;
    }
    for (unsigned input = 0, next = 0; input < dwords.size(); ++input)
      for (unsigned dword = 0; emulator::lane_of(binary_.pixel_inputs, input) && dword < dwords[input]; ++dword)
        set_vgpr(next++, [&](unsigned thread) { return pixel_input(input, dword, thread); });
    wave_.primitive_mask = 0x1230;
    set_sgpr(binary_.user_sgprs, wave_.primitive_mask);
    fill_other_sgprs(binary_.user_sgprs + 1, 3);
    fill_attributes();
  }

  void fill_attributes() {
    const auto steps = shader_.program.steps();
    for (size_t index = 0; index < steps.size(); ++index) {
      const isa::Instruction& in = steps[index].instruction;
      if (!isa::interpolates(isa::info(in.op))) continue;
      const Use use = in.op == isa::Op::v_interp_mov_f32             ? shader_.uses.results[index][0]
                      : isa::info(in.op).format == isa::Format::Vop3 ? Use::Half
                                                                     : Use::Float;
      const unsigned dword = 4 * in.mods.attribute + in.mods.channel;
      const unsigned name = dword < binary_.varyings.size() ? binary_.varyings[dword] : dword;
      wave_.attributes.resize(std::max<size_t>(wave_.attributes.size(), in.mods.attribute + 1));
      for (unsigned vertex = 0; vertex < 3; ++vertex)
        wave_.attributes[in.mods.attribute][in.mods.channel][vertex] = {
            inputs_.at(place_in(Space::Attribute, 4 * name + vertex), use)};
    }
  }

  // The four VGPRs of a vertex or an evaluation shader, and what a prolog leaves behind them.
  void fill_vertex(unsigned first) {
    if (binary_.evaluates_patches) {
      for (unsigned axis = 0; axis < 2; ++axis)
        set_vgpr(first + axis, [&](unsigned thread) {
          return thread % 8 == axis ? 0 : float_bits(0.5 * fraction(20 + axis, thread));
        });
      set_vgpr(first + 2, [](unsigned thread) { return thread / 8; });
      return set_vgpr(first + 3, [&](unsigned thread) { return thread / 8 + first_id(0); });
    }
    set_vgpr(first, [&](unsigned thread) { return thread + first_id(0); });
    set_vgpr(first + 1, [](unsigned thread) { return thread; });
    set_vgpr(first + 2, [](unsigned thread) { return thread / 3; });
    set_vgpr(first + 3, [&](unsigned thread) { return thread / 24 + first_id(1); });
    for (unsigned i = first + 4; binary_.attributes_in_registers && i < binary_.vgpr_count; ++i) {
      const Use use = shader_.uses.at_start[isa::vgpr(i).code];
      set_vgpr(i, [&](unsigned thread) {
        return inputs_.at(argument_place(Role::Attribute, (i - first) << 10 | thread), use);
      });
    }
  }

  // A prolog loads the attributes in order, four VGPRs to each.
  void start_attribute_loads() {
    const unsigned first = binary_.stage == HardwareStage::Vertex ? 4 : binary_.stage == HardwareStage::Hull ? 6 : 9;
    for (unsigned i = first, loading = 0; occasion_.loading.any() && i < 256; ++i) {
      if (!occasion_.loading[i]) continue;
      if (std::exchange(loading, 1 + (i - first) / 4) != 1 + (i - first) / 4)
        wave_.counters.issue(emulator::Queue::VectorLoad);
      wave_.counters.attach(emulator::Queue::VectorLoad, isa::vgpr(i), emulator::all_lanes);
    }
  }

  void vertex() {
    // With transform feedback, the first says how many lanes have room.
    fill_other_sgprs(binary_.user_sgprs, 8);
    set_sgpr(binary_.user_sgprs, (crew_.count - 2) << 16);
    fill_vertex(0);
  }

  // s3 has this wave's counts of threads for the two merged shaders, its number, and the number of waves.
  void start_merged(unsigned first_threads, unsigned second_threads) {
    fill_other_sgprs(2, 6);
    set_sgpr(3, count_of(first_threads) | count_of(second_threads) << 8 | wave_.number << 24 |
                    (crew_.count + wave_.size - 1) / wave_.size << 28);
    live_ = low_bits(wave_.size);
  }

  unsigned patch_points() const { return binary_.output_vertices != 0 ? binary_.output_vertices : 3; }
  unsigned drawn_points() const { return binary_.input_vertices != 0 ? binary_.input_vertices : patch_points(); }

  void hull() {
    const unsigned points = patch_points(), patches = crew_.count / std::max(points, drawn_points());
    start_merged(patches * drawn_points(), patches * points);
    set_vgpr(0, [&](unsigned thread) { return thread / points + first_id(0); });
    set_vgpr(1, [&](unsigned thread) { return thread / points | thread % points << 8; });
    fill_vertex(2);
  }

  void primitive() {
    // With fewer than 16 primitives, RADV does not cull.
    unsigned vertices = crew_.count, primitives = inputs_.seed % 4 == 0 ? 4 : std::max(vertices - 3, 17U);
    if (binary_.stage == HardwareStage::Mesh) primitives = vertices;
    // A geometry shader has a thread for each vertex that it may emit.
    if (binary_.output_vertices != 0) vertices = primitives = std::min(crew_.count / binary_.output_vertices, 32U);
    start_merged(vertices, primitives);
    set_sgpr(2, vertices << 12 | primitives << 22);
    const auto corner = [&](unsigned thread, unsigned which) {
      return (thread + which * (1 + chance(30, thread) % (1 + vertices / 6))) % vertices;
    };
    set_vgpr(0, [&](unsigned thread) { return corner(thread, 0) | corner(thread, 1) << 16; });
    set_vgpr(1, [&](unsigned thread) { return corner(thread, 2) | corner(thread, 3) << 16; });
    set_vgpr(2, [&](unsigned thread) { return thread + first_id(0); });
    set_vgpr(3, [&](unsigned thread) { return inputs_.seed % 2 * (thread % 2) | (chance(31, thread) & 7) << 8; });
    set_vgpr(4, [&](unsigned thread) { return corner(thread, 4) | corner(thread, 5) << 16; });
    fill_vertex(5);
    if (binary_.stage == HardwareStage::Mesh) set_vgpr(5, [&](unsigned) { return workgroup_id(0); });
  }

  const Shader& shader_;
  const Binary& binary_;
  const Occasion& occasion_;
  Inputs& inputs_;
  Wave& wave_;
  Crew crew_;
  unsigned first_;  // the thread in lane 0
  uint64_t live_ = 0;
};

}  // namespace

Crew crew_of(const Binary& binary, const Occasion& occasion) {
  const unsigned seed = occasion.inputs.seed, invocations = invocations_of(binary);
  // A wave costs by its lanes, and new uniforms show more than new lanes do. So most seeds have few invocations.
  const bool is_full = seed % 8 == 1 || seed % 8 == 2;
  if (binary.stage == HardwareStage::Fragment) return {0, is_full ? 64U : 8U};
  if (binary.stage == HardwareStage::Mesh) return {0, std::max(invocations, occasion.has_barrier ? 128U : 32U)};
  // Code for a workgroup of one wave has no barriers.
  if (binary.stage != HardwareStage::Compute) {
    const unsigned count = occasion.has_barrier && seed % 4 == 1 ? binary.wave_size * (1 + seed % 8 / 4) + 14
                           : is_full                             ? binary.wave_size - 2
                                                                 : 9;
    return {0, std::max<unsigned>({count, binary.output_vertices, binary.input_vertices})};
  }
  if (occasion.has_barrier || occasion.has_shared_memory) return {0, invocations};
  const unsigned first = seed % 2 * (occasion.inputs.chance(0) % ((invocations + 63) / 64)) * 64;
  return {first, std::min(invocations - first, 64U)};
}

bool may_be_overfull(const Binary& binary, const Occasion& occasion) {
  return binary.stage == HardwareStage::Primitive && binary.output_vertices != 0 &&
         crew_of(binary, occasion).count / binary.output_vertices > 10;
}

std::vector<isa::Reg> arguments_read(const Shader& shader) {
  std::vector<isa::Reg> read;
  for (unsigned i = 0; i < user_sgpr_end(shader.binary); ++i)
    if (is_user_sgpr(shader.binary, i) && shader.uses.at_start[i] != Use::None) read.push_back(isa::sgpr(i));
  return read;
}

std::vector<uint64_t> launch(const Shader& shader, const Occasion& occasion, emulator::Workgroup& group) {
  std::vector<uint64_t> live;
  live.reserve(group.waves.size());
  for (Wave& wave : group.waves) live.push_back(Launch(shader, occasion, wave).run());
  // Where the two binaries may lay LDS out differently, what it holds at first is as open as a NaN.
  const emulator::Model& model = group.waves.front().model;
  group.shared.fill_from(occasion.inputs.chance(model.garbles && !occasion.same_interface ? model.seed : 0));
  return live;
}

}  // namespace fossilstat::rdna
