#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace fossilstat {

// What an entry of an archive holds. The numbers are Fossilize's.
enum class Tag : uint8_t {
  Application,
  Sampler,
  SetLayout,
  PipelineLayout,
  ShaderModule,
  RenderPass,
  GraphicsPipeline,
  ComputePipeline,
  ApplicationLink,
  RayTracingPipeline,
  BucketInfo,
};

std::string_view name_of(Tag tag);  // "shader module"

struct EntryKey {
  Tag tag = Tag::Application;
  uint64_t hash = 0;

  auto operator<=>(const EntryKey&) const = default;
};

}  // namespace fossilstat
