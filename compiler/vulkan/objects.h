#pragma once

#include <list>
#include <memory>
#include <vector>

#include "compiler/vulkan/device.h"
#include "core/pipeline.h"

namespace fossilstat::vulkan {

// Throws CompileError for any other result, or Error where the machine is to blame.
void expect_success(VkResult result, std::string_view function);

struct CompileTimes {
  struct Stage {
    VkShaderStageFlagBits stage;
    uint64_t duration_ns;
  };

  uint64_t wall_ns = 0;
  uint64_t duration_ns = 0;
  std::vector<Stage> stages;
};

// An object in the driver. It keeps its device and the objects that it was made from alive.
class DriverObject {
 public:
  using Parts = std::vector<std::shared_ptr<DriverObject>>;

  // `parts` has one object for each of `object`'s handle slots, which are overwritten with their handles. `storage`
  // owns the create-info. Throws CompileError when the driver refuses.
  DriverObject(std::shared_ptr<const Device> device, Object& object, Parts parts, std::shared_ptr<void> storage);

  const Device& device() const { return *device_; }
  void* handle() const { return handle_.get(); }
  // For a pipeline.
  const CompileTimes& times() const { return times_; }
  // What the driver would save of it and its libraries, by the device's code route.
  std::vector<std::string> driver_data() const;

 private:
  struct Conversion {
    std::shared_ptr<void> handle;
    VkSamplerYcbcrConversionInfo link;
  };

  template <class Info, class Handle>
  std::shared_ptr<void> create(const Info& info, const char* create_name, const char* destroy_name) const;
  template <class Handle>
  std::shared_ptr<void> own(Handle handle, const char* destroy_name) const;
  void create_conversion(const VkSamplerCreateInfo& sampler);
  void create_set_layout(const VkDescriptorSetLayoutCreateInfo& info);
  void create_pipeline(Object& object);

  // Each outlives those below it.
  std::shared_ptr<const Device> device_;
  std::shared_ptr<void> storage_;  // some drivers read a library's create-info again when they link it
  Parts parts_;
  std::list<Conversion> conversions_;
  std::shared_ptr<void> cache_;
  std::shared_ptr<void> handle_;
  ObjectKind kind_;
  CompileTimes times_;
};

}  // namespace fossilstat::vulkan
