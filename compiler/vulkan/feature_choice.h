#pragma once

#include <string>
#include <vector>

#include "compiler/vulkan/support.h"
#include "core/pipeline.h"

namespace fossilstat::vulkan {

// What a physical device offers to one application.
struct Offer {
  uint32_t api_version = VK_API_VERSION_1_0;
  std::vector<std::string> extensions;
  std::function<void(VkPhysicalDeviceFeatures2&)> query_features;
};

// The extensions and features to create a device with. As in Fossilize, that is all that pipelines can use, except that
// those which change the code of unrelated pipelines, such as robustness, are on only when the application had them on.
class FeatureChoice {
 public:
  // `evident` names features that count as on where the record is silent, because a pipeline uses them.
  FeatureChoice(const Offer& offer, const Application& application, const Abilities& evident);
  FeatureChoice(const FeatureChoice&) = delete;
  FeatureChoice& operator=(const FeatureChoice&) = delete;
  ~FeatureChoice();

  // These two point into this object.
  std::vector<const char*> extensions() const;
  const VkPhysicalDeviceFeatures2& features() const { return features_; }

  const Abilities& enabled() const { return support_.enabled; }
  const Abilities& offered() const { return support_.offered; }

 private:
  struct Block;

  void choose_extensions(const Offer& offer, const Application& application);
  void query(const Offer& offer);
  void follow(const Application& application, const Abilities& evident);
  void resolve_conflicts();
  void switch_off(std::string_view feature);
  void link_blocks();
  void note_features(Abilities& abilities) const;

  Support support_;
  std::vector<std::string> extensions_;
  VkPhysicalDeviceFeatures2 features_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::vector<Block> blocks_;
};

}  // namespace fossilstat::vulkan
