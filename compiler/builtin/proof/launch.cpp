#include "compiler/builtin/proof/launch.h"

#include <algorithm>

#include "compiler/builtin/abi/layout.h"
#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::builtin::proof {
namespace {

using emulator::bytes_of;

constexpr uint64_t scratch_base = 0x1234'ffff'f000;
constexpr uint32_t scratch_offset = 0x2000;  // enough to carry into the upper half

// What the set holds for the resource at that address.
Bytes descriptor_of(const Resource& resource, uint64_t address) {
  Bytes bytes;
  const auto append = [&](const auto& words) { std::ranges::copy(bytes_of(words), std::back_inserter(bytes)); };
  if (resource.binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) return resource.bytes;
  if (!resource.fields.empty()) append(isa::raw_buffer_descriptor(address, resource.bytes.size()));
  if (resource.has_texels()) {
    emulator::ImageDescriptor image = resource.image;
    image.address = address;
    image.format = *isa::number_of(resource.format.layout);
    if (resource.is_texel_buffer())
      append(isa::typed_buffer_descriptor(address, resource.format.bytes(), image.width, image.format));
    else
      append(image.pack());
  }
  if (resource.is_null()) std::ranges::fill(bytes, 0);
  if (resource.has_sampler()) append(resource.sampler.pack());
  return bytes;
}

}  // namespace

void dispatch(Launcher& launcher, const CompiledShader& shader, uint32_t task_entry) {
  const emulator::Program program = Launcher::load(shader);
  const auto coordinate = [](uint32_t index, const std::array<uint32_t, 3>& size, unsigned axis) {
    return std::array{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}[axis];
  };
  const std::array<uint32_t, 3>& groups = launcher.scene.workgroups;
  const uint32_t invocations = shader.info.workgroup_invocations(), waves = shader.info.target.waves_for(invocations);
  const uint32_t wave_size = shader.info.target.wave_size;
  for (uint32_t group = 0; group < groups[0] * groups[1] * groups[2]; ++group) {
    emulator::Workgroup workgroup(program, launcher.memory, waves);
    for (uint32_t wave = 0; wave < waves; ++wave) {
      const uint64_t lanes = emulator::low_bits(std::min(invocations - wave * wave_size, wave_size));
      launcher.start(workgroup.waves[wave], shader.info, lanes, lanes, [&](Argument argument, unsigned lane) {
        switch (argument.kind) {
          case ArgumentKind::RingEntry: return task_entry;
          case ArgumentKind::NumWorkgroups: return groups[argument.index];
          case ArgumentKind::WorkgroupId: return coordinate(group, groups, argument.index);
          case ArgumentKind::WorkgroupInfo: return waves | wave << 6 | (wave == 0 ? 1U << 31 : 0);
          case ArgumentKind::LocalInvocationId:
            return coordinate(wave * wave_size + lane, shader.info.workgroup_size, argument.index);
          default: throw emulator::Fault("a compute shader has no {}", name_of(argument.kind));
        }
      });
    }
    workgroup.run();
  }
}

ProgramInput input_of(const Scene& scene) {
  ProgramInput input{.vertex_attributes = scene.attributes,
                     .patch_vertices = scene.corners,
                     .provokes_with_last = scene.provokes_with_last,
                     .feeds_no_fragment_stage = !scene.is_compute() && !scene.has_pixels(),
                     .may_draw_points = false,
                     .colour_attachments = scene.attachments};
  for (const Shader& shader : scene.shaders)
    input.stages.push_back({.stage = shader.stage,
                            .spirv = shader.spirv,
                            .specializations = scene.specializations,
                            .uses_heaps = scene.fill_heaps != nullptr,
                            .mappings = scene.mappings,
                            .robustness = {.buffers = scene.is_robust}});
  for (const Resource& resource : scene.resources) {
    if (resource.element != 0) continue;
    input.sets.resize(resource.set + 1);
    DescriptorBinding& binding = input.sets.back().bindings.emplace_back(resource.binding);
    if (binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) binding.count = resource.bytes.size();
  }
  return input;
}

Launcher::Launcher(const Scene& launched) : scene(launched) {
  for (const Resource& resource : scene.resources) {
    addresses_.push_back(memory.allocate(resource.bytes));
    if (resource.name == "Heap") heap_ = addresses_.back();
  }
  std::array<std::array<uint32_t, 4>, stream_buffer_count> streams{};
  for (uint32_t i = 0; i < stream_buffer_count; ++i) {
    if (const Resource* buffer = scene.stream_buffer(i))
      streams[i] = isa::raw_buffer_descriptor(addresses_[buffer - scene.resources.data()], buffer->bytes.size());
  }
  stream_buffers_ = memory.allocate(bytes_of(streams));
  rings_ = memory.allocate(Bytes(ring_count * buffer_descriptor_bytes));
  Bytes constants = scene.push_constants.relocated(heap_);
  constants.resize(max_push_constant_bytes +
                   max_descriptor_sets * max_dynamic_buffers_per_set * buffer_descriptor_bytes);
  push_constants_ = memory.allocate(constants);
  write_descriptors();
  if (scene.fill_heaps) scene.fill_heaps(*this);

  std::vector<std::array<uint32_t, 4>> descriptors;
  for (const auto& [stride, bytes] : scene.vertex_buffers) {
    const uint32_t elements = bytes.empty() ? 0 : bytes.size() / stride;
    descriptors.push_back(isa::typed_buffer_descriptor(memory.allocate(bytes), stride, elements, 0));
  }
  vertex_buffers_ = memory.allocate(bytes_of(descriptors));
}

void Launcher::write_descriptors() {
  std::vector<SetPlaces> places;
  for (const SetLayout& layout : input_of(scene).sets) {
    places.push_back(place_bindings(layout, places.size()));
    // Scalar loads come in powers of two, so a driver leaves room after the last descriptor.
    sets_.push_back(memory.allocate(Bytes(places.back().bytes + 64)));
  }
  set_table_ = memory.allocate(bytes_of(sets_));
  for (size_t i = 0; i < scene.resources.size(); ++i) {
    const Resource& resource = scene.resources[i];
    std::ranges::copy(resource.relocated(heap_), memory.at(addresses_[i], resource.bytes.size()).begin());
    const BindingPlace& place = *places[resource.set].find(resource.binding.binding);
    const uint64_t base = place.is_dynamic ? push_constants_ : uint64_t{pointer_high_half} << 32 | sets_[resource.set];
    const Bytes descriptor = descriptor_of(resource, addresses_[i]);
    std::ranges::copy(descriptor,
                      memory.at(base + place.offset + resource.element * place.stride, descriptor.size()).begin());
  }
}

uint64_t Launcher::pointer(ArgumentKind kind) {
  if (kind == ArgumentKind::PushConstants) return push_constants_;
  uint64_t& heap = descriptor_heaps_[kind];
  return heap != 0 ? heap : heap = memory.allocate(Bytes(heap_bytes, 0xff));
}

size_t Launcher::find(std::string_view name, uint32_t element) const {
  const auto found = std::ranges::find(scene.resources, name, &Resource::name);
  if (found == scene.resources.end() || element >= found->binding.count)
    throw Error("there is no {}[{}]", name, element);
  return found - scene.resources.begin() + element;
}

uint64_t Launcher::address_of(std::string_view name, uint32_t element) const { return addresses_[find(name, element)]; }

Bytes Launcher::descriptor(std::string_view name, uint32_t element) const {
  return descriptor_of(scene.resources[find(name, element)], address_of(name, element));
}

void Launcher::write(uint64_t address, std::span<const uint8_t> bytes) {
  std::ranges::copy(bytes, memory.at(address, bytes.size()).begin());
}

std::span<uint8_t> Launcher::make_ring(Ring ring, std::span<const uint8_t> contents) {
  const uint64_t address = memory.allocate(contents);
  write(rings_ + static_cast<uint32_t>(ring) * buffer_descriptor_bytes,
        bytes_of(isa::raw_buffer_descriptor(address, contents.size())));
  return memory.at(address, contents.size());
}

emulator::Program Launcher::load(const CompiledShader& shader) {
  emulator::Program program(shader.code, shader.info.target.wave_size);
  const FloatMode& mode = shader.info.float_mode;
  const auto rounding = [](bool truncates) {
    return truncates ? emulator::Rounding::TowardZero : emulator::Rounding::Nearest;
  };
  program.float_mode = {mode.keep_denormals_32, mode.keep_denormals_16_64, rounding(mode.truncate_32),
                        rounding(mode.truncate_16_64)};
  program.vgpr_count = shader.vgpr_count;
  program.shared_bytes = shader.info.shared_bytes;
  program.scratch_bytes_per_lane = shader.scratch_bytes_per_lane;
  return program;
}

std::optional<uint32_t> Launcher::common_argument(Argument argument, const ShaderInfo& info) {
  using enum ArgumentKind;
  switch (argument.kind) {
    case ScratchBase: return scratch_base >> 32 * argument.index;
    case ScratchOffset: return scratch_offset;
    case DescriptorSet: return sets_.at(argument.index);
    case DescriptorSetTable: return set_table_;
    case ResourceHeap:
    case SamplerHeap:
    case EmbeddedSamplers:
    case PushConstants: return pointer(argument.kind);
    case InlinePushConstant: return emulator::read_number(memory.at(push_constants_ + 4 * argument.index, 4));
    case ConstantData: return memory.allocate(info.constant_data);
    case VertexBuffers: return vertex_buffers_;
    case StreamBuffers: return stream_buffers_;
    case SampleOffsets: return memory.allocate(Bytes(8));  // the one sample is at the centre
    case Rings: return rings_;
    case PatchVertices: return scene.corners;
    case ProvokesWithLast: return scene.provokes_with_last;
    case BaseVertex: return first_vertex;
    case BaseInstance: return first_instance;
    case DrawIndex:
    case ViewIndex: return 0;
    default: return std::nullopt;
  }
}

void Launcher::start(emulator::Wave& wave, const ShaderInfo& info, uint64_t live, uint64_t filled,
                     const Supply& supply) {
  wave.write(isa::exec, {live}, info.target.mask_dwords());
  wave.scratch_address = scratch_base + scratch_offset;
  for (const ArgumentSlot& slot : info.arguments.slots) {
    if (is_vgpr(slot.argument.kind)) {
      emulator::Lanes& lanes = wave.write_vector(isa::vgpr(slot.reg), filled);
      emulator::for_lanes(filled, [&](unsigned lane) { lanes[lane] = {supply(slot.argument, lane)}; });
    } else {
      const std::optional<uint32_t> common = common_argument(slot.argument, info);
      wave.write(isa::sgpr(slot.reg), {common ? *common : supply(slot.argument, 0)});
    }
  }
}

Results Launcher::read_back() {
  Results results;
  for (size_t i = 0; i < addresses_.size(); ++i) {
    const std::span<uint8_t> bytes = memory.at(addresses_[i], scene.resources[i].bytes.size());
    results.emplace_back(bytes.begin(), bytes.end());
  }
  return results;
}

Results emulate(const Scene& scene, std::span<const CompiledShader> shaders, const Tessellator& tessellator) {
  Launcher launcher(scene);
  Results targets;
  if (scene.is_compute())
    dispatch(launcher, shaders.front());
  else
    targets = draw(launcher, shaders, tessellator);
  Results results = launcher.read_back();
  results.insert(results.end(), targets.begin(), targets.end());
  return results;
}

}  // namespace fossilstat::builtin::proof
