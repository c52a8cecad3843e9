#include "compiler/vulkan/empty_shader.h"

#include <spirv/unified1/spirv.h>

namespace fossilstat::vulkan {

Outcome compile_empty_shader(Compiler& compiler, Detail detail, const Application& application) {
  constexpr auto op = [](SpvOp opcode, uint32_t operands) { return (operands + 1) << SpvWordCountShift | opcode; };
  enum : uint32_t { Entry = 1, Void, Signature, Body, Bound };
  // clang-format off
  const uint32_t words[] = {
      SpvMagicNumber, 0x10000, 0, Bound, 0,
      op(SpvOpCapability, 1), SpvCapabilityShader,
      op(SpvOpMemoryModel, 2), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
      op(SpvOpEntryPoint, 3), SpvExecutionModelGLCompute, Entry, 'm',
      op(SpvOpExecutionMode, 5), Entry, SpvExecutionModeLocalSize, 1, 1, 1,
      op(SpvOpTypeVoid, 1), Void,
      op(SpvOpTypeFunction, 2), Signature, Void,
      op(SpvOpFunction, 4), Void, Entry, SpvFunctionControlMaskNone, Signature,
      op(SpvOpLabel, 1), Body,
      op(SpvOpReturn, 0),
      op(SpvOpFunctionEnd, 0)};
  // clang-format on
  VkShaderModuleCreateInfo module_info{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof words, .pCode = words};
  VkPipelineLayoutCreateInfo layout_info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  Object module{.kind = ObjectKind::ShaderModule, .create_info = &module_info};
  Object layout{.kind = ObjectKind::PipelineLayout, .create_info = &layout_info};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = handle_of<VkShaderModule>(module),
                                             .pName = "m"},
                                   .layout = handle_of<VkPipelineLayout>(layout)};
  Object root{
      .kind = ObjectKind::ComputePipeline, .create_info = &info, .handle_slots = {&info.stage.module, &info.layout}};
  Pipeline pipeline{.type = PipelineType::Compute, .application = application, .objects = {&module, &layout, &root}};
  return compiler.compile(pipeline, detail);
}

}  // namespace fossilstat::vulkan
