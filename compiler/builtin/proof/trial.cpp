#include "compiler/builtin/proof/trial.h"

#include <algorithm>

#include "compiler/builtin/passes.h"
#include "compiler/builtin/proof/launch.h"
#include "core/text.h"

namespace fossilstat::builtin::proof {
namespace {

std::vector<Variation> list_variations() {
  std::vector<Variation> all(1);
  for (const char* pass : five_optimisations) all.push_back(without({pass}));
  all.push_back(without({std::begin(five_optimisations), std::end(five_optimisations)}));
  all.push_back(with_few_registers());
  all.push_back({.name = "libraries", .as_libraries = true});
  all.push_back(without(pass_names(true)));
  all.back().name = "unoptimised";
  return all;
}

}  // namespace

Variation without(std::vector<std::string> passes, Variation base) {
  base.name = (base.name == "default" ? "without " : base.name + ", without ") + join(passes, ", ");
  std::ranges::move(passes, std::back_inserter(base.options.disabled_passes));
  return base;
}

Variation with_few_registers() { return {"few registers", {.validate = true, .sgpr_limit = 32, .vgpr_limit = 16}}; }

Variation in_waves_of(uint32_t lanes, Variation base) {
  base.name += fmt::format(", wave{}", lanes);
  base.wave_size = lanes;
  return base;
}

std::vector<Variation> variations_in_waves_of(uint32_t lanes) {
  std::vector<Variation> all = list_variations();
  for (Variation& variation : all) variation = in_waves_of(lanes, variation);
  return all;
}

const std::vector<Variation>& variations() {
  static const std::vector<Variation> all = [] {
    std::vector<Variation> list = variations_in_waves_of(64);
    list.push_back(in_waves_of(32));
    return list;
  }();
  return all;
}

std::vector<CompiledShader> compile_scene(const Scene& scene, const Variation& variation) {
  ProgramInput input = input_of(scene);
  for (StageInput& stage : input.stages)
    stage.required_subgroup_size = scene.wave_size != 0 ? scene.wave_size : variation.wave_size;
  if (variation.as_libraries) {
    input.link_stages = false;
    input.samples = input.patch_vertices = 0;
    input.provokes_with_last.reset();
    input.vertex_attributes.reset();
    input.colour_attachments.reset();
  }
  return compile_program(input, variation.options);
}

std::string Trial::check(std::span<const CompiledShader> shaders) const {
  try {
    return differences(scene_, expected_, emulate(scene_, shaders, tessellator_));
  } catch (const Error& fault) {
    return fault.what();
  }
}

std::string Trial::check(const Variation& variation) {
  std::vector<CompiledShader> shaders;
  try {
    shaders = compile_scene(scene_, variation);
  } catch (const Error& error) {
    return fmt::format("does not compile: {}", error.what());
  }
  std::vector<uint32_t> code;
  for (const CompiledShader& shader : shaders) {
    code.push_back(shader.info.target.wave_size);
    code.insert(code.end(), shader.code.begin(), shader.code.end());
  }
  if (agreed_.contains(code)) return "";
  std::string message = check(shaders);
  if (message.empty()) agreed_.insert(std::move(code));
  return message;
}

std::optional<Failure> Trial::first_failure(std::span<const Variation> among) {
  for (const Variation& variation : among)
    if (std::string message = check(variation); !message.empty()) return Failure{variation, std::move(message)};
  return std::nullopt;
}

std::vector<std::string> Trial::suspects(const Failure& failure) {
  std::vector<std::string> passes = pass_names(true);
  std::erase_if(passes, [&](const std::string& pass) { return !check(without({pass}, failure.variation)).empty(); });
  return passes;
}

}  // namespace fossilstat::builtin::proof
