#include "db/fossil/tests/synthetic.h"

#include <fcntl.h>

#include <spirv/unified1/spirv.hpp11>

#include <deque>
#include <random>

#include "core/error.h"
#include "db/fossil/writer.h"

namespace fossilstat {
namespace {

// The number is the module's last word but these: an OpFunction and its body.
constexpr size_t words_after_number = 17;

// layout(local_size_x = 64) in; buffer B { uint value; }; void main() { value = NUMBER; }
std::vector<uint32_t> synthetic_module(uint32_t number, uint32_t padding) {
  enum Id : uint32_t {
    Main = 1,
    Void,
    Signature,
    Uint,
    Block,
    BlockPointer,
    Buffer,
    UintPointer,
    Zero,
    Number,
    Label,
    Member,
    Bound
  };
  std::vector<uint32_t> code = {spv::MagicNumber, 0x10000, 0, Bound, 0};
  const auto emit = [&](spv::Op op, const std::vector<uint32_t>& operands) {
    code.push_back((operands.size() + 1) << 16 | static_cast<uint32_t>(op));
    code.insert(code.end(), operands.begin(), operands.end());
  };
  const auto word = [](auto enumerator) { return static_cast<uint32_t>(enumerator); };
  using enum spv::Op;
  const uint32_t uniform = word(spv::StorageClass::Uniform);
  constexpr uint32_t main_as_word = 0x6e69616d;

  emit(OpCapability, {word(spv::Capability::Shader)});
  emit(OpMemoryModel, {word(spv::AddressingModel::Logical), word(spv::MemoryModel::GLSL450)});
  emit(OpEntryPoint, {word(spv::ExecutionModel::GLCompute), Main, main_as_word, 0});
  emit(OpExecutionMode, {Main, word(spv::ExecutionMode::LocalSize), 64, 1, 1});
  std::minstd_rand random(number);
  for (uint32_t left = padding / 4; left > 0;) {
    std::vector<uint32_t> text(std::min(left, 0x4000u));
    for (uint32_t& characters : text) characters = (random() & 0x7f7f7f7f) | 0x01010101;
    left -= text.size();
    text.push_back(0);
    emit(OpSourceExtension, text);
  }
  emit(OpDecorate, {Block, word(spv::Decoration::BufferBlock)});
  emit(OpMemberDecorate, {Block, 0, word(spv::Decoration::Offset), 0});
  emit(OpDecorate, {Buffer, word(spv::Decoration::DescriptorSet), 0});
  emit(OpDecorate, {Buffer, word(spv::Decoration::Binding), 0});
  emit(OpTypeVoid, {Void});
  emit(OpTypeFunction, {Signature, Void});
  emit(OpTypeInt, {Uint, 32, 0});
  emit(OpTypeStruct, {Block, Uint});
  emit(OpTypePointer, {BlockPointer, uniform, Block});
  emit(OpVariable, {BlockPointer, Buffer, uniform});
  emit(OpTypePointer, {UintPointer, uniform, Uint});
  emit(OpConstant, {Uint, Zero, 0});
  emit(OpConstant, {Uint, Number, number});
  emit(OpFunction, {Void, Main, 0, Signature});
  emit(OpLabel, {Label});
  emit(OpAccessChain, {UintPointer, Member, Buffer, Zero});
  emit(OpStore, {Member, Number});
  emit(OpReturn, {});
  emit(OpFunctionEnd, {});
  return code;
}

VkPipelineLayout add_synthetic_layout(ArchiveWriter& writer) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{.bindingCount = 1, .pBindings = &binding};
  const auto set = handle_of<VkDescriptorSetLayout>(writer.add(ObjectKind::SetLayout, &set_info));
  const VkPipelineLayoutCreateInfo layout{.setLayoutCount = 1, .pSetLayouts = &set};
  return handle_of<VkPipelineLayout>(writer.add(ObjectKind::PipelineLayout, &layout));
}

void add_synthetic_pipeline(ArchiveWriter& writer, VkPipelineLayout layout, const SyntheticPipeline& pipeline) {
  const Object& module = writer.add_module(synthetic_module(pipeline.number, pipeline.padding), pipeline.module_hash);
  std::deque<Object> libraries;
  std::vector<VkPipeline> handles;
  handles.reserve(pipeline.libraries.size());
  for (const uint64_t hash : pipeline.libraries) {
    handles.push_back(handle_of<VkPipeline>(libraries.emplace_back(Object{.hash = hash})));
  }
  const VkPipelineLibraryCreateInfoKHR linked{.sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              .libraryCount = static_cast<uint32_t>(handles.size()),
                                              .pLibraries = handles.data()};
  const VkComputePipelineCreateInfo info{
      .pNext = handles.empty() ? nullptr : &linked,
      .stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = handle_of<VkShaderModule>(module), .pName = "main"},
      .layout = layout};
  writer.add(ObjectKind::ComputePipeline, &info, pipeline.hash);
}

}  // namespace

void write_synthetic_archive(const Path& path, const std::vector<SyntheticPipeline>& pipelines,
                             const std::string& application) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (file.get() < 0) throw_system_error("cannot write " + path.string());
  // Deflating padding would take long and gain little.
  const bool padded = !pipelines.empty() && pipelines.front().padding > 0;
  ArchiveWriter writer(newest_archive_version, padded ? Storage::Raw : Storage::Deflated);
  if (!application.empty()) {
    writer.add_application({.pApplicationName = application.c_str(), .apiVersion = VK_API_VERSION_1_1}, {});
  }
  VkPipelineLayout layout = add_synthetic_layout(writer);
  write_all(file.get(), writer.take_bytes(), path.string());
  for (const SyntheticPipeline& pipeline : pipelines) {
    add_synthetic_pipeline(writer, layout, pipeline);
    write_all(file.get(), writer.take_bytes(), path.string());
  }
}

std::vector<SyntheticPipeline> synthetic_pipelines(uint32_t count, uint32_t first, uint32_t padding) {
  std::vector<SyntheticPipeline> pipelines(count);
  for (uint32_t i = 0; i < count; ++i) pipelines[i] = {.hash = first + i, .number = first + i, .padding = padding};
  return pipelines;
}

uint32_t synthetic_number(const Pipeline& pipeline) {
  const Object* module = object_of(pipeline.root().as<VkComputePipelineCreateInfo>().stage.module);
  const auto& info = module->as<VkShaderModuleCreateInfo>();
  return info.pCode[info.codeSize / 4 - words_after_number - 1];
}

}  // namespace fossilstat
