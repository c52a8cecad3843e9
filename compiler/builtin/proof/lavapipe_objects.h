#pragma once

#include <functional>

#include "compiler/builtin/proof/lavapipe.h"
#include "core/error.h"

// Creates a VkKIND that lives as long as `objects`.
#define CREATE_OBJECT(objects, KIND, ...)                                       \
  (objects).create<Vk##KIND>(VULKAN_FUNCTION((objects).driver, vkCreate##KIND), \
                             VULKAN_FUNCTION((objects).driver, vkDestroy##KIND), Vk##KIND##CreateInfo __VA_ARGS__)

namespace fossilstat::builtin::proof {

inline void check_result(VkResult result) {
  if (result != VK_SUCCESS) throw Error("lavapipe fails with VkResult {}", static_cast<int>(result));
}

template <class Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(std::size(items));
}

// The Vulkan objects of one run.
class Objects {
 public:
  explicit Objects(const Lavapipe& lavapipe) : driver(lavapipe) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    for (; !disposals_.empty(); disposals_.pop_back()) disposals_.back()();
  }

  template <class Handle, class Create, class Destroy, class Info>
  Handle create(Create make, Destroy destroy, const Info& info) {
    Handle handle{};
    check_result(make(driver.device(), &info, nullptr, &handle));
    return own(handle, destroy);
  }

  template <class Handle, class Destroy>
  Handle own(Handle handle, Destroy destroy) {
    disposals_.emplace_back([=, device = driver.device()] { destroy(device, handle, nullptr); });
    return handle;
  }

  const Lavapipe& driver;

 private:
  std::vector<std::function<void()>> disposals_;
};

VkPipeline create_pipeline(Objects& objects, const Scene& scene, VkPipelineLayout layout);

}  // namespace fossilstat::builtin::proof
