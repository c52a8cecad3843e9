#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/heaps.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

Value set_pointer(Context& c, uint32_t set) {
  if (set < direct_set_count) return c.b.argument({ArgumentKind::DescriptorSet, static_cast<uint8_t>(set)});
  const Value table = lower::widen_pointer(c.b, c.b.argument({ArgumentKind::DescriptorSetTable}));
  return c.b.emit(Op::LoadConstant, ir::b32, {table, c.b.u32(0)}, {.imm = 4 * set});
}

// Null unless the descriptor is in a set.
const BindingPlace* place_of(Context& c, const Descriptor& descriptor) {
  if (descriptor.set == Descriptor::by_address || descriptor.is_in_heap() || c.stage.uses_heaps) return nullptr;
  const BindingPlace* place =
      descriptor.set < c.sets.size() ? c.sets[descriptor.set].find(descriptor.binding) : nullptr;
  if (place == nullptr) {
    throw CompileError("the shader uses set {}, binding {}, which the pipeline's layout lacks", descriptor.set,
                       descriptor.binding);
  }
  return place;
}

DescriptorSite locate(Context& c, const Descriptor& descriptor, DescriptorPart part = DescriptorPart::Buffer) {
  if (descriptor.set == Descriptor::by_address) return {c.b.u32(0), descriptor.index};
  const BindingPlace* place = place_of(c, descriptor);
  if (place == nullptr) return locate_in_heap(c, descriptor, part);
  const Value index = descriptor.index == no_value ? c.b.u32(0) : descriptor.index;
  const bool follows_image =
      part == DescriptorPart::Sampler && place->binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  return {place->is_dynamic ? c.b.argument({ArgumentKind::PushConstants}) : set_pointer(c, descriptor.set),
          c.op(Op::IMul, index, c.b.u32(place->stride)),
          place->offset + descriptor.element * place->stride + (follows_image ? combined_sampler_offset : 0)};
}

Value load_at(Context& c, const DescriptorSite& site, ir::Type type, uint32_t offset, uint8_t flags = 0) {
  return c.b.emit(Op::LoadConstant, type, {lower::widen_pointer(c.b, site.base), site.dynamic},
                  {.imm = site.offset + offset, .flags = flags});
}

Value address_of(Context& c, const DescriptorSite& site) {
  return c.op(Op::IAdd, c.op(Op::IAdd, site.base, site.dynamic), c.b.u32(site.offset));
}

}  // namespace

Value load_descriptor(Context& c, const Descriptor& descriptor, DescriptorPart part) {
  const DescriptorSite site = locate(c, descriptor, part);
  if (part == DescriptorPart::Image) return load_at(c, site, ir::dwords(8), 0);
  const BindingPlace* place = place_of(c, descriptor);
  if (place != nullptr && place->binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    return lower::make_buffer_descriptor(c.b, address_of(c, site), place->binding.count);
  }
  const bool follows_image = part == DescriptorPart::Sampler && place != nullptr &&
                             place->binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (!follows_image) return load_at(c, site, ir::dwords(4), 0);
  return c.b.emit(Op::LoadConstant, ir::dwords(4), {lower::widen_pointer(c.b, site.base), site.dynamic},
                  {site.offset, ir::padded_load});
}

Value load_descriptor_word(Context& c, const Pointer& owner, uint32_t word) {
  return load_at(c, locate(c, owner.descriptor), ir::b32, 4 * word, owner.flags & ir::flag::non_uniform);
}

Value descriptor_address(Context& c, const Descriptor& descriptor) { return address_of(c, locate(c, descriptor)); }

}  // namespace fossilstat::builtin::spirv
