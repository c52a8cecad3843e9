#include "compiler/vulkan/vulkan.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <unordered_set>

#include "compiler/printed.h"
#include "compiler/shim.h"
#include "compiler/start_up_output.h"
#include "compiler/vulkan/driver_files.h"
#include "compiler/vulkan/empty_shader.h"
#include "compiler/vulkan/identity.h"
#include "compiler/vulkan/pipeline_info.h"
#include "compiler/vulkan/radv/code.h"
#include "compiler/vulkan/recent.h"
#include "compiler/vulkan/statistics.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

constexpr size_t kept_devices = 24;
constexpr size_t kept_libraries = 512;
constexpr std::clock_t slow_device = CLOCKS_PER_SEC / 20;

Object& target_of(const void* handle_slot) {
  Object* object = nullptr;
  std::memcpy(static_cast<void*>(&object), handle_slot, sizeof(void*));
  return *object;
}

// Takes one pipeline, and what it refers to, into the driver.
class Compilation {
 public:
  Compilation(Pipeline& pipeline, Detail detail, std::shared_ptr<const Device> device, Recent<DriverObject>& libraries)
      : pipeline_(pipeline), detail_(detail), device_(std::move(device)), libraries_(libraries) {}

  // The pipeline itself is always compiled, even when it is a library that is still alive.
  Outcome run() {
    check(pipeline_.root());
    const std::vector<StageSource> sources =
        detail_ == Detail::Everything ? stage_sources(pipeline_) : std::vector<StageSource>();
    return collect_statistics(*create(pipeline_.root()), detail_, sources);
  }

  Outcome run_for_code() {
    check(pipeline_.root());
    const StageSetup setup = stage_setup(pipeline_);
    return collect_code(*create(pipeline_.root()), setup, wants_listings(detail_));
  }

  // What it refers to, which run() otherwise does.
  void create_parts() {
    check(pipeline_.root());
    for (const void* slot : pipeline_.root().handle_slots) create(target_of(slot));
  }

 private:
  // A library holds its device alive, so no other device can come to have that address.
  Digest key_of(const Object& library) const {
    return Digester()
        .add(library.digest)
        .add(reinterpret_cast<uintptr_t>(device_.get()))
        .add(static_cast<uint64_t>(detail_))
        .finish();
  }

  void check(Object& object) {
    if (!checked_.insert(&object).second) return;
    if (is_pipeline(object.kind)) {
      if (&object != &pipeline_.root()) {
        if ((flags_of(object) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 || object.kind != pipeline_.root().kind) {
          throw Damaged("it links a pipeline that is no library of its kind");
        }
        created_[&object] = libraries_.find(key_of(object));
        if (created_[&object] != nullptr) return;
      }
      add_flags(object, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
      if (wants_listings(detail_)) add_flags(object, VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
    }
    for (const void* slot : object.handle_slots) check(target_of(slot));
    check_object(device_->support(), object);
  }

  std::shared_ptr<DriverObject> create(Object& object) {
    std::shared_ptr<DriverObject>& result = created_[&object];
    if (result != nullptr) return result;
    DriverObject::Parts parts;
    parts.reserve(object.handle_slots.size());
    for (const void* slot : object.handle_slots) parts.push_back(create(target_of(slot)));
    result = std::make_shared<DriverObject>(device_, object, std::move(parts), pipeline_.storage);
    if (is_pipeline(object.kind) && (flags_of(object) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
      libraries_.keep(key_of(object), result);
    }
    return result;
  }

  Pipeline& pipeline_;
  Detail detail_;
  std::shared_ptr<const Device> device_;
  Recent<DriverObject>& libraries_;
  std::unordered_set<const Object*> checked_;
  std::unordered_map<const Object*, std::shared_ptr<DriverObject>> created_;
};

// For a driver that only prints its listings. A shader is printed as it is compiled, which may be for a library.
Outcome compile_and_listen(Pipeline& pipeline, Detail detail, const std::shared_ptr<const Device>& device) {
  Recent<DriverObject> libraries{kept_libraries};
  Outcome outcome;
  Compilation compilation(pipeline, detail, device, libraries);
  std::vector<PrintedShader> of_libraries = printed_shaders(printed_by([&] { compilation.create_parts(); }));
  std::vector<PrintedShader> printed = printed_shaders(printed_by([&] { outcome = compilation.run(); }));
  if (std::ranges::any_of(outcome.shaders, [](const ShaderStats& each) { return !each.assembly().empty(); }))
    return outcome;
  std::ranges::move(of_libraries, std::back_inserter(printed));
  attach_listings(std::move(printed), outcome.shaders);
  for (ShaderStats& shader : outcome.shaders) {
    if (detail == Detail::Assembly)
      std::erase_if(shader.listings, [](const Listing& each) { return each.name != assembly_listing; });
  }
  return outcome;
}

// The loader passes over a layer that it does not have, and a run under the validation layer would then look clean.
void expect_layers(const Instance& instance, const Environment& given) {
  const std::vector<Path> wanted = paths_in(given, "VK_INSTANCE_LAYERS");
  if (wanted.empty()) return;
  const std::vector<std::string> installed = instance.layers();
  for (const Path& layer : wanted) {
    if (std::ranges::count(installed, layer.native()) != 0) continue;
    throw Error("the layer {} is not installed{}", layer.native(), suggestion(layer.native(), installed));
  }
}

class VulkanCompiler : public Compiler {
 public:
  explicit VulkanCompiler(CompilerSettings settings) : settings_(std::move(settings)) {}

  CompilerInfo describe() override {
    expect_layers(anchor_, settings_.environment);
    const PhysicalDevice device = choose(anchor_);
    // Other drivers load their compilers on first use.
    if (!std::string_view(device.driver.driverInfo).starts_with("Mesa")) compile_empty_shader(*this);
    CompilerInfo info = describe_device(device, environment_);
    prints_listings_ = !compiler_of_family(info.family).listing_variables.empty();
    gives_code_ = radv::gives_code(info);
    return info;
  }

  Outcome compile(Pipeline& pipeline, Detail detail) override {
    // A capture that is older than Fossilize's record of some feature can still use it.
    Abilities evident;
    while (true) {
      try {
        const bool wants_code = detail == Detail::Code && gives_code_;
        const auto device = device_for(pipeline.application, evident, wants_code);
        if (wants_code) {
          const bool from_listings = device->code_route() == CodeRoute::Cache && !fills_caches(pipeline.application);
          return Compilation(pipeline, from_listings ? Detail::Assembly : detail, device, libraries_).run_for_code();
        }
        if (wants_listings(detail) && prints_listings_) return compile_and_listen(pipeline, detail, device);
        return Compilation(pipeline, detail, device, libraries_).run();
      } catch (const NotEnabled& missing) {
        if (std::ranges::includes(evident, missing.names)) throw;
        evident.insert(missing.names.begin(), missing.names.end());
      }
    }
  }

 private:
  PhysicalDevice choose(const Instance& instance) const { return choose_device(instance, settings_, environment_); }

  // RADV switches its caches off under most of ACO_DEBUG's flags.
  bool fills_caches(const Application& application) {
    if (!fills_caches_) {
      fills_caches_ = true;  // for the trial itself
      fills_caches_ = compile_empty_shader(*this, Detail::Code, application).reason.empty();
    }
    return *fills_caches_;
  }

  std::shared_ptr<const Device> device_for(const Application& application, const Abilities& evident, bool keeps_code) {
    Digester digester;
    digester.add(application.digest).add(static_cast<uint64_t>(keeps_code));
    for (const std::string& name : evident) digester.add(name);
    const Digest key = digester.finish();
    auto device = devices_.find(key);
    if (device != nullptr) return device;
    const StartUpOutput not_this_pipelines;
    device = create_device(application, evident, keeps_code);
    // Each device reads them anew.
    if (configuration_facts(configuration_paths_) != configuration_)
      throw Error("a configuration file changed during the run");
    devices_.keep(key, device);
    return device;
  }

  // RADV 22 spends half a second on shaders of its own for each device, unless it finds those that it saved on
  // destroying an earlier one. So a slow device is destroyed and made again. Saving them all can take two rounds.
  std::shared_ptr<const Device> create_device(const Application& application, const Abilities& evident,
                                              bool keeps_code) {
    while (true) {
      const std::clock_t start = std::clock();
      auto device = std::make_shared<Device>(application, evident, keeps_code,
                                             [this](const Instance& from) { return choose(from); });
      const bool was_slow = std::clock() - start >= slow_device;
      slow_devices_ = was_slow ? slow_devices_ + 1 : 0;
      if (!was_slow || slow_devices_ > 2) return device;
    }
  }

  bool prints_listings_ = false;
  bool gives_code_ = false;
  std::optional<bool> fills_caches_;
  size_t slow_devices_ = 0;  // in a row
  CompilerSettings settings_;
  Environment environment_ = current_environment();
  Instance anchor_{nullptr};  // keeps the very driver that was described loaded
  std::vector<Path> configuration_paths_ = configuration_paths(environment_);
  Facts configuration_ = configuration_facts(configuration_paths_);
  Recent<const Device> devices_{std::min(kept_devices, descriptor_limit() / 8)};  // each opens the GPU
  Recent<DriverObject> libraries_{kept_libraries};
};

}  // namespace
}  // namespace fossilstat::vulkan

namespace fossilstat {

std::unique_ptr<Compiler> make_vulkan_compiler(const CompilerSettings& settings) {
  for (const std::string& library : settings.preloads) expect_preloaded(library);
  return std::make_unique<vulkan::VulkanCompiler>(settings);
}

}  // namespace fossilstat
