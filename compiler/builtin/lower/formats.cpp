#include "compiler/builtin/lower/formats.h"

namespace fossilstat::builtin::lower {
namespace {

using isa::Numeric;

// Vulkan numbers the formats of one layout in the order of isa::Numeric, with sRGB in Float's place for bytes.
struct FormatRun {
  VkFormat first;
  VkFormat last;
  Format format;
};

constexpr FormatRun format_runs[] = {
    {VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SRGB, {{{8}, Numeric::Unorm}}},
    {VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SRGB, {{{8, 8}, Numeric::Unorm}}},
    {VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8_SRGB, {{{8, 8, 8}, Numeric::Unorm}}},
    {VK_FORMAT_B8G8R8_UNORM, VK_FORMAT_B8G8R8_SRGB, {{{8, 8, 8}, Numeric::Unorm}, true}},
    {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, {{{8, 8, 8, 8}, Numeric::Unorm}}},
    {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB, {{{8, 8, 8, 8}, Numeric::Unorm}, true}},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, VK_FORMAT_A8B8G8R8_SRGB_PACK32, {{{8, 8, 8, 8}, Numeric::Unorm}}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_A2R10G10B10_SINT_PACK32, {{{10, 10, 10, 2}, Numeric::Unorm}, true}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_SINT_PACK32, {{{10, 10, 10, 2}, Numeric::Unorm}}},
    {VK_FORMAT_R16_UNORM, VK_FORMAT_R16_SFLOAT, {{{16}, Numeric::Unorm}}},
    {VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16_SFLOAT, {{{16, 16}, Numeric::Unorm}}},
    {VK_FORMAT_R16G16B16_UNORM, VK_FORMAT_R16G16B16_SFLOAT, {{{16, 16, 16}, Numeric::Unorm}}},
    {VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, {{{16, 16, 16, 16}, Numeric::Unorm}}},
    {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SFLOAT, {{{32}, Numeric::Uint}}},
    {VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32_SFLOAT, {{{32, 32}, Numeric::Uint}}},
    {VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SFLOAT, {{{32, 32, 32}, Numeric::Uint}}},
    {VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SFLOAT, {{{32, 32, 32, 32}, Numeric::Uint}}},
    {VK_FORMAT_R64_UINT, VK_FORMAT_R64_SFLOAT, {{{64}, Numeric::Uint}}},
    {VK_FORMAT_R64G64_UINT, VK_FORMAT_R64G64_SFLOAT, {{{64, 64}, Numeric::Uint}}},
    {VK_FORMAT_R64G64B64_UINT, VK_FORMAT_R64G64B64_SFLOAT, {{{64, 64, 64}, Numeric::Uint}}},
    {VK_FORMAT_R64G64B64A64_UINT, VK_FORMAT_R64G64B64A64_SFLOAT, {{{64, 64, 64, 64}, Numeric::Uint}}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, VK_FORMAT_B10G11R11_UFLOAT_PACK32, {{{11, 11, 10}, Numeric::Float}}},
};

}  // namespace

std::optional<Format> describe_format(VkFormat format) {
  for (const FormatRun& run : format_runs) {
    if (format < run.first || format > run.last) continue;
    Format found = run.format;
    Numeric& numeric = found.channels.numeric;
    numeric = static_cast<Numeric>(static_cast<int>(numeric) + (format - run.first));
    if (numeric == Numeric::Float && found.channels.bits[0] == 8) numeric = Numeric::Unorm;
    return found;
  }
  return std::nullopt;
}

}  // namespace fossilstat::builtin::lower
