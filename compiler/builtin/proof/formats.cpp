#include "compiler/builtin/proof/formats.h"

#include "core/error.h"

namespace fossilstat::builtin::proof {
namespace {

std::vector<TexelFormat> list_formats() {
  using enum isa::Numeric;
  // Vulkan numbers the members of a family in a row, in the order of isa::Numeric.
  struct Family {
    VkFormat first;
    std::array<uint8_t, 4> bits;
    isa::Numeric from, to;
    bool blue_first = false;
  };
  constexpr Family families[] = {
      {VK_FORMAT_R8_UNORM, {8}, Unorm, Sint},
      {VK_FORMAT_R8G8_UNORM, {8, 8}, Unorm, Sint},
      {VK_FORMAT_R8G8B8_UNORM, {8, 8, 8}, Unorm, Sint},
      {VK_FORMAT_R8G8B8A8_UNORM, {8, 8, 8, 8}, Unorm, Sint},
      {VK_FORMAT_B8G8R8A8_UNORM, {8, 8, 8, 8}, Unorm, Sint, true},
      {VK_FORMAT_A2R10G10B10_UNORM_PACK32, {10, 10, 10, 2}, Unorm, Sint, true},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, {10, 10, 10, 2}, Unorm, Sint},
      {VK_FORMAT_R16_UNORM, {16}, Unorm, Float},
      {VK_FORMAT_R16G16_UNORM, {16, 16}, Unorm, Float},
      {VK_FORMAT_R16G16B16_UNORM, {16, 16, 16}, Unorm, Float},
      {VK_FORMAT_R16G16B16A16_UNORM, {16, 16, 16, 16}, Unorm, Float},
      {VK_FORMAT_R32_UINT, {32}, Uint, Float},
      {VK_FORMAT_R32G32_UINT, {32, 32}, Uint, Float},
      {VK_FORMAT_R32G32B32_UINT, {32, 32, 32}, Uint, Float},
      {VK_FORMAT_R32G32B32A32_UINT, {32, 32, 32, 32}, Uint, Float},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, {11, 11, 10}, Float, Float},
      {VK_FORMAT_D32_SFLOAT, {32}, Float, Float},
  };
  std::vector<TexelFormat> formats;
  for (const Family& family : families) {
    const int from = static_cast<int>(family.from);
    for (int numeric = from; numeric <= static_cast<int>(family.to); ++numeric) {
      formats.push_back({static_cast<VkFormat>(family.first + numeric - from),
                         {family.bits, static_cast<isa::Numeric>(numeric)},
                         family.blue_first});
    }
  }
  return formats;
}

}  // namespace

emulator::Texel TexelFormat::read(std::span<const uint8_t> from) const {
  emulator::Texel texel = emulator::unpack_texel(layout, from);
  if (blue_first) std::swap(texel[0], texel[2]);
  return texel;
}

void TexelFormat::write(emulator::Texel texel, std::span<uint8_t> to) const {
  if (blue_first) std::swap(texel[0], texel[2]);
  emulator::pack_texel(layout, texel, to);
}

const std::vector<TexelFormat>& texel_formats() {
  static const std::vector<TexelFormat> formats = list_formats();
  return formats;
}

const TexelFormat& texel_format(VkFormat name) {
  for (const TexelFormat& format : texel_formats())
    if (format.name == name) return format;
  throw Error("the proof lacks VkFormat {}", static_cast<int>(name));
}

const TexelFormat& texel_format(const isa::BufferFormat& layout) {
  for (const TexelFormat& format : texel_formats())
    if (format.layout == layout && !format.blue_first) return format;
  throw Error("the proof lacks {}", isa::name_of(layout));
}

}  // namespace fossilstat::builtin::proof
