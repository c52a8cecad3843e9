#include <algorithm>

#include "compiler/builtin/proof/lavapipe_objects.h"

#define ON_DEVICE(name, ...) VULKAN_FUNCTION(objects_.driver, name)(objects_.driver.device(), __VA_ARGS__)
#define RECORD(name, ...) VULKAN_FUNCTION(objects_.driver, name)(commands_ __VA_OPT__(, ) __VA_ARGS__)

namespace fossilstat::builtin::proof {
namespace {

// Kinds that differ only in how they are bound. An input attachment's model fetches from an image.
VkDescriptorType plain_type(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    default: return type;
  }
}

// A set beyond lavapipe's eight stands for its remainder.
uint32_t plain_set(const Resource& resource) { return resource.set % 8; }

class LavapipeRun {
 public:
  LavapipeRun(const Lavapipe& driver, const Scene& scene) : objects_(driver), scene_(scene) {
    for (const Shader& shader : scene.shaders) stages_ |= vulkan_bit_of(shader.stage);
  }

  Results run() {
    begin_commands();
    for (const Resource& resource : scene_.resources) place(resource, image_usage(resource));
    for (const Resource& target : scene_.targets()) {
      const bool is_depth = target.format.name == VK_FORMAT_D32_SFLOAT;
      place(target, is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    }
    barrier();
    bind();
    if (scene_.is_compute())
      RECORD(vkCmdDispatch, scene_.workgroups[0], scene_.workgroups[1], scene_.workgroups[2]);
    else
      draw();
    barrier();
    for (const Placed& placed : placed_) {
      if (placed.image == VK_NULL_HANDLE) continue;
      RECORD(vkCmdCopyImageToBuffer, placed.image, VK_IMAGE_LAYOUT_GENERAL, placed.buffer, count_of(placed.levels),
             placed.levels.data());
    }
    barrier();
    submit();
    Results results;
    for (const Placed& placed : placed_) results.emplace_back(placed.bytes.begin(), placed.bytes.end());
    return results;
  }

 private:
  // An image's texels come and go through its buffer.
  struct Placed {
    VkBuffer buffer{};
    std::span<uint8_t> bytes;
    VkBufferView texels{};
    VkImage image{};
    VkImageView view{};
    std::vector<VkBufferImageCopy> levels;
  };

  static VkImageUsageFlags image_usage(const Resource& resource) {
    return resource.writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
  }

  void begin_commands() {
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = CREATE_OBJECT(objects_, CommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        .commandBufferCount = 1};
    check_result(ON_DEVICE(vkAllocateCommandBuffers, &info, &commands_));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check_result(RECORD(vkBeginCommandBuffer, &begin));
  }

  void submit() {
    check_result(RECORD(vkEndCommandBuffer));
    VkQueue queue{};
    ON_DEVICE(vkGetDeviceQueue, 0, 0, &queue);
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    check_result(VULKAN_FUNCTION(objects_.driver, vkQueueSubmit)(queue, 1, &info, {}));
    check_result(VULKAN_FUNCTION(objects_.driver, vkQueueWaitIdle)(queue));
  }

  void barrier(std::span<const VkImageMemoryBarrier> images = {}) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    RECORD(vkCmdPipelineBarrier, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr, count_of(images),
           images.data());
  }

  // Lavapipe has one type of memory, which the host can map.
  VkDeviceMemory allocate(const VkMemoryRequirements& needs) {
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    return objects_.create<VkDeviceMemory>(
        VULKAN_FUNCTION(objects_.driver, vkAllocateMemory), VULKAN_FUNCTION(objects_.driver, vkFreeMemory),
        VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size});
  }

  Placed make_buffer(const Bytes& contents) {
    constexpr VkBufferUsageFlags any_use =
        0xff | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;
    VkBuffer buffer = CREATE_OBJECT(objects_, Buffer,
                                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = std::max<size_t>(contents.size(), 4),
                                     .usage = any_use});
    VkMemoryRequirements needs{};
    ON_DEVICE(vkGetBufferMemoryRequirements, buffer, &needs);
    VkDeviceMemory memory = allocate(needs);
    check_result(ON_DEVICE(vkBindBufferMemory, buffer, memory, 0));
    void* mapped = nullptr;
    check_result(ON_DEVICE(vkMapMemory, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::ranges::copy(contents, static_cast<uint8_t*>(mapped));
    return {buffer, {static_cast<uint8_t*>(mapped), contents.size()}};
  }

  void place(const Resource& resource, VkImageUsageFlags usage) {
    Placed& placed = placed_.emplace_back(make_buffer(resource.bytes));
    if (resource.name == "Heap") {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, placed.buffer};
      heap_ = ON_DEVICE(vkGetBufferDeviceAddress, &info);
    }
    if (resource.is_texel_buffer()) {
      placed.texels = CREATE_OBJECT(objects_, BufferView,
                                    {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                     .buffer = placed.buffer,
                                     .format = resource.format.name,
                                     .range = VK_WHOLE_SIZE});
    } else if (resource.has_texels()) {
      make_image(resource, usage, placed);
    }
  }

  // A multisampled image's model has its samples side by side.
  void make_image(const Resource& resource, VkImageUsageFlags usage, Placed& placed) {
    constexpr VkImageViewType view_types[] = {
        VK_IMAGE_VIEW_TYPE_1D,       VK_IMAGE_VIEW_TYPE_2D,       VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_CUBE,
        VK_IMAGE_VIEW_TYPE_1D_ARRAY, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    const emulator::ImageDescriptor& shape = resource.image;
    const bool is_3d = shape.dim == isa::Dim::D3, is_cube = shape.dim == isa::Dim::Cube;
    const VkImageAspectFlags aspect =
        resource.format.name == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageSubresourceRange whole{aspect, 0, shape.levels, 0, is_3d ? 1 : shape.depth};
    for (uint32_t level = 0; level < shape.levels; ++level) {
      const auto [width, height, depth] = shape.extent(level);
      placed.levels.push_back({.bufferOffset = shape.texels_before(level) * resource.format.bytes(),
                               .imageSubresource = {aspect, level, 0, whole.layerCount},
                               .imageExtent = {width * shape.samples, height, is_3d ? depth : 1}});
    }
    placed.image = CREATE_OBJECT(objects_, Image,
                                 {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
                                  .imageType = is_3d               ? VK_IMAGE_TYPE_3D
                                               : shape.height == 1 ? VK_IMAGE_TYPE_1D
                                                                   : VK_IMAGE_TYPE_2D,
                                  .format = resource.format.name,
                                  .extent = placed.levels.front().imageExtent,
                                  .mipLevels = shape.levels,
                                  .arrayLayers = whole.layerCount,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs{};
    ON_DEVICE(vkGetImageMemoryRequirements, placed.image, &needs);
    check_result(ON_DEVICE(vkBindImageMemory, placed.image, allocate(needs), 0));
    placed.view = CREATE_OBJECT(
        objects_, ImageView,
        {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
         .image = placed.image,
         .viewType = is_cube && shape.depth > 6 ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : view_types[size_t(shape.dim)],
         .format = resource.format.name,
         .subresourceRange = whole});
    barrier(std::array{VkImageMemoryBarrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                            .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                            .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .image = placed.image,
                                            .subresourceRange = whole}});
    RECORD(vkCmdCopyBufferToImage, placed.buffer, placed.image, VK_IMAGE_LAYOUT_GENERAL, count_of(placed.levels),
           placed.levels.data());
  }

  VkSampler make_sampler(const Resource& resource) {
    const VkFilter filter = resource.sampler.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    const VkSamplerAddressMode wrap =
        resource.sampler.clamps ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE : VK_SAMPLER_ADDRESS_MODE_REPEAT;
    return CREATE_OBJECT(objects_, Sampler,
                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                          .magFilter = filter,
                          .minFilter = filter,
                          .addressModeU = wrap,
                          .addressModeV = wrap,
                          .addressModeW = wrap,
                          .compareEnable = resource.format.name == VK_FORMAT_D32_SFLOAT,
                          .compareOp = VK_COMPARE_OP_LESS,
                          .maxLod = VK_LOD_CLAMP_NONE});
  }

  std::vector<VkDescriptorSetLayout> make_set_layouts() {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
    for (const Resource& resource : scene_.resources) {
      if (resource.element != 0) continue;
      sets.resize(std::max<size_t>(sets.size(), plain_set(resource) + 1));
      const auto& [binding, type, count] = resource.binding;
      sets[plain_set(resource)].push_back({binding, plain_type(type), count, stages_});
    }
    std::vector<VkDescriptorSetLayout> layouts;
    layouts.reserve(sets.size());
    for (const auto& bindings : sets) {
      layouts.push_back(CREATE_OBJECT(objects_, DescriptorSetLayout,
                                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                       .bindingCount = count_of(bindings),
                                       .pBindings = bindings.data()}));
    }
    return layouts;
  }

  std::vector<VkDescriptorSet> make_sets(const std::vector<VkDescriptorSetLayout>& layouts) {
    std::vector<VkDescriptorPoolSize> sizes;
    sizes.reserve(scene_.resources.size());
    for (const Resource& resource : scene_.resources) sizes.push_back({plain_type(resource.binding.type), 1});
    const VkDescriptorSetAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = CREATE_OBJECT(objects_, DescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = count_of(layouts),
                                         .poolSizeCount = count_of(sizes),
                                         .pPoolSizes = sizes.data()}),
        .descriptorSetCount = count_of(layouts),
        .pSetLayouts = layouts.data()};
    std::vector<VkDescriptorSet> sets(layouts.size());
    check_result(ON_DEVICE(vkAllocateDescriptorSets, &info, sets.data()));
    for (size_t i = 0; i < scene_.resources.size(); ++i) {
      const Resource& resource = scene_.resources[i];
      std::ranges::copy(resource.relocated(heap_), placed_[i].bytes.begin());
      const VkDescriptorImageInfo image{resource.has_sampler() ? make_sampler(resource) : VK_NULL_HANDLE,
                                        placed_[i].view, VK_IMAGE_LAYOUT_GENERAL};
      const VkDescriptorBufferInfo buffer{placed_[i].buffer, 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets[plain_set(resource)],
                                       .dstBinding = resource.binding.binding,
                                       .dstArrayElement = resource.element,
                                       .descriptorCount = 1,
                                       .descriptorType = plain_type(resource.binding.type),
                                       .pImageInfo = &image,
                                       .pBufferInfo = &buffer,
                                       .pTexelBufferView = &placed_[i].texels};
      ON_DEVICE(vkUpdateDescriptorSets, 1, &write, 0, nullptr);
    }
    return sets;
  }

  void bind() {
    const std::vector<VkDescriptorSetLayout> set_layouts = make_set_layouts();
    const Bytes constants = scene_.push_constants.relocated(heap_);
    const VkPushConstantRange range{stages_, 0, count_of(constants)};
    VkPipelineLayout layout = CREATE_OBJECT(objects_, PipelineLayout,
                                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = count_of(set_layouts),
                                             .pSetLayouts = set_layouts.data(),
                                             .pushConstantRangeCount = !constants.empty(),
                                             .pPushConstantRanges = &range});
    const auto point = scene_.is_compute() ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    RECORD(vkCmdBindPipeline, point, create_pipeline(objects_, scene_, layout));
    const std::vector<VkDescriptorSet> sets = make_sets(set_layouts);
    RECORD(vkCmdBindDescriptorSets, point, layout, 0, count_of(sets), sets.data(), 0, nullptr);
    if (!constants.empty()) RECORD(vkCmdPushConstants, layout, stages_, 0, range.size, constants.data());
  }

  void draw() {
    for (uint32_t binding = 0; binding < scene_.vertex_buffers.size(); ++binding) {
      const Placed placed = make_buffer(scene_.vertex_buffers[binding].bytes);
      const VkDeviceSize offset = 0;
      RECORD(vkCmdBindVertexBuffers, binding, 1, &placed.buffer, &offset);
    }
    std::vector<VkRenderingAttachmentInfo> targets;
    for (size_t i = scene_.resources.size(); i < placed_.size(); ++i) {
      targets.push_back({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                         .imageView = placed_[i].view,
                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL});
    }
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {.extent = {scene_.width, scene_.height}},
                               .layerCount = 1,
                               .colorAttachmentCount = count_of(scene_.attachments),
                               .pColorAttachments = targets.data(),
                               .pDepthAttachment = scene_.has_pixels() ? &targets.back() : nullptr};
    RECORD(vkCmdBeginRendering, &info);
    if (scene_.has(Stage::Mesh))
      RECORD(vkCmdDrawMeshTasksEXT, scene_.workgroups[0], scene_.workgroups[1], scene_.workgroups[2]);
    else
      draw_vertices();
    RECORD(vkCmdEndRendering);
  }

  void draw_vertices() {
    bool streams = false;
    for (uint32_t i = 0; i < stream_buffer_count; ++i) {
      const Resource* resource = scene_.stream_buffer(i);
      if (resource == nullptr) continue;
      const VkDeviceSize offset = 4 * stream_offset_dwords, size = resource->bytes.size() - offset;
      RECORD(vkCmdBindTransformFeedbackBuffersEXT, i, 1, &placed_[resource - scene_.resources.data()].buffer, &offset,
             &size);
      streams = true;
    }
    if (streams) RECORD(vkCmdBeginTransformFeedbackEXT, 0, 0, nullptr, nullptr);
    RECORD(vkCmdDraw, scene_.vertices, scene_.instances, first_vertex, first_instance);
    if (streams) RECORD(vkCmdEndTransformFeedbackEXT, 0, 0, nullptr, nullptr);
  }

  Objects objects_;
  const Scene& scene_;
  VkShaderStageFlags stages_ = 0;
  VkCommandBuffer commands_{};
  std::vector<Placed> placed_;  // the resources, then the targets
  VkDeviceAddress heap_ = 0;
};

}  // namespace

Results Lavapipe::run(const Scene& scene) const {
  if (!scene.has(Stage::Mesh) || has_mesh_shaders_) return LavapipeRun(*this, scene).run();
  Scene model = scene;
  model.shaders = {{.stage = Stage::Compute, .model = scene.compute_model}};
  model.attachments.clear();
  return LavapipeRun(*this, model).run();
}

}  // namespace fossilstat::builtin::proof
