#include "compiler/builtin/proof/declarations.h"

#include <algorithm>
#include <optional>
#include <spirv/unified1/spirv.hpp11>

#include "core/error.h"
#include "core/spirv.h"

namespace fossilstat::builtin::proof {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t whole_object = ~0U;
constexpr uint32_t unsized_length = 1024;

class Declarations {
 public:
  Declarations(const Shader& shader, Scene& scene) : stage_(shader.stage), scene_(scene) {
    const auto visit = [&](uint32_t opcode, std::span<const uint32_t> words) { note(Op{opcode}, words); };
    if (!walk_spirv(shader.spirv, visit)) throw Error("glslang wrote SPIR-V that is cut short");
  }

 private:
  struct Type {
    Op op = Op::OpNop;
    std::span<const uint32_t> operands;  // after the result
  };
  struct MatrixLayout {
    uint32_t stride = 0;
    bool row_major = false;
  };

  void note(Op op, std::span<const uint32_t> words) {
    const auto text = [&](size_t at) { return reinterpret_cast<const char*>(&words[at]); };
    if (op == Op::OpName) names_[{words[0], whole_object}] = text(1);
    if (op == Op::OpMemberName) names_[{words[0], words[1]}] = text(2);
    if (op == Op::OpDecorate) decorations_[{words[0], whole_object, Decoration{words[1]}}] = words.back();
    if (op == Op::OpMemberDecorate) decorations_[{words[0], words[1], Decoration{words[2]}}] = words.back();
    if (op >= Op::OpTypeVoid && op <= Op::OpTypePointer) types_[words[0]] = {op, words.subspan(1)};
    if (op == Op::OpConstant || op == Op::OpSpecConstant) constants_[words[1]] = words[2];
    if (op == Op::OpExecutionMode && spv::ExecutionMode{words[1]} == spv::ExecutionMode::LocalSize)
      scene_.workgroups = {2, words[3] > 1 ? 2U : 1U, words[4] > 1 ? 2U : 1U};
    if (op == Op::OpVariable) add_variable(words[1], types_[words[0]].operands[1], StorageClass{words[2]});
  }

  std::optional<uint32_t> decoration(uint32_t id, Decoration which, uint32_t member = whole_object) const {
    const auto found = decorations_.find({id, member, which});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
  }

  void add_variable(uint32_t id, uint32_t type, StorageClass storage) {
    if (storage == StorageClass::PushConstant) return add_block(scene_.push_constants = {}, type);
    if (const auto location = decoration(id, Decoration::Location)) {
      if (stage_ == Stage::Vertex && storage == StorageClass::Input) add_attributes(*location, type);
      if (stage_ == Stage::Fragment && storage == StorageClass::Output) add_attachments(*location, type);
    }
    const auto binding = decoration(id, Decoration::Binding);
    if (!binding) return;
    Resource resource{.name = names_[{id, whole_object}],
                      .set = *decoration(id, Decoration::DescriptorSet),
                      .binding = {.binding = *binding}};
    const auto is_known = [&](const Resource& r) { return r.set == resource.set && r.binding.binding == *binding; };
    if (std::ranges::any_of(scene_.resources, is_known)) return;
    for (; types_[type].op == Op::OpTypeArray; type = types_[type].operands[0])
      resource.binding.count *= constants_[types_[type].operands[1]];

    if (storage == StorageClass::UniformConstant) {
      add_opaque(resource, type);
    } else {
      resource.writable = storage == StorageClass::StorageBuffer;
      resource.binding.type = resource.writable ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
      add_block(resource, type);
    }
    for (; resource.element < resource.binding.count; ++resource.element) {
      // Neighbouring samplers differ, so that taking the wrong one shows.
      resource.sampler.clamps = (*binding + resource.element) % 2 != 0;
      scene_.resources.push_back(resource);
    }
  }

  // 32 bits for each component of a scalar or a vector.
  isa::BufferFormat layout_of(uint32_t type, unsigned channels = 1) {
    const auto& [op, operands] = types_[type];
    if (op == Op::OpTypeVector) return layout_of(operands[0], operands[1]);
    using enum isa::Numeric;
    isa::BufferFormat layout{.numeric = op == Op::OpTypeFloat ? Float : operands[1] != 0 ? Sint : Uint};
    std::fill_n(layout.bits.begin(), channels, 32);
    return layout;
  }

  std::vector<isa::BufferFormat> locations_of(uint32_t type) {
    const auto& [op, operands] = types_[type];
    if (op != Op::OpTypeArray && op != Op::OpTypeMatrix) return {layout_of(type)};
    return {op == Op::OpTypeArray ? constants_[operands[1]] : operands[1], layout_of(operands[0])};
  }

  void add_attributes(uint32_t location, uint32_t type) {
    std::vector<VertexAttribute>& all = scene_.attributes;
    for (const isa::BufferFormat& layout : locations_of(type)) {
      const uint32_t offset = all.empty() ? 0 : all.back().offset + texel_format(all.back().format).bytes();
      all.push_back({.location = location++, .format = texel_format(layout).name, .offset = offset});
    }
  }

  void add_attachments(uint32_t location, uint32_t type) {
    for (isa::BufferFormat layout : locations_of(type)) {
      const auto write_mask = static_cast<uint8_t>((1 << layout.channels()) - 1);
      if (layout.channels() == 3) layout.bits[3] = 32;
      if (scene_.attachments.size() <= location) scene_.attachments.resize(location + 1);
      scene_.attachments[location++] = {texel_format(layout).name, write_mask};
    }
  }

  void add_block(Resource& resource, uint32_t type) {
    resource.name = names_[{type, whole_object}];
    for (uint32_t member = 0; member < types_[type].operands.size(); ++member) {
      resource.members.push_back(names_[{type, member}]);
      add_member(resource, type, member, 0);
    }
    size_t size = 0;
    for (const Field& field : resource.fields) size = std::max<size_t>(size, field.offset + field.bytes);
    resource.bytes.resize((size + 3) / 4 * 4);
  }

  void add_member(Resource& resource, uint32_t type, uint32_t member, uint32_t offset) {
    add_fields(resource, types_[type].operands[member], offset + *decoration(type, Decoration::Offset, member),
               {decoration(type, Decoration::MatrixStride, member).value_or(0),
                decoration(type, Decoration::RowMajor, member).has_value()});
  }

  void add_fields(Resource& resource, uint32_t type, uint32_t offset, MatrixLayout matrix) {
    const auto& [op, operands] = types_[type];
    const auto add = [&](Field::Kind kind, unsigned bits) {
      const auto member = static_cast<uint16_t>(resource.members.size() - 1);
      resource.fields.push_back({kind, static_cast<uint8_t>(bits / 8), member, offset});
    };
    const auto repeat = [&](uint32_t element, uint32_t count, uint32_t stride) {
      for (uint32_t i = 0; i < count; ++i) add_fields(resource, element, offset + i * stride, matrix);
    };
    switch (op) {
      case Op::OpTypeInt: return add(Field::Integer, operands[0]);
      case Op::OpTypeFloat: return add(Field::Real, operands[0]);
      case Op::OpTypePointer: return add(Field::Address, 64);
      case Op::OpTypeVector:
        return repeat(operands[0], operands[1], matrix.row_major ? matrix.stride : types_[operands[0]].operands[0] / 8);
      case Op::OpTypeMatrix: {
        const uint32_t scalar_bytes = types_[types_[operands[0]].operands[0]].operands[0] / 8;
        return repeat(operands[0], operands[1], matrix.row_major ? scalar_bytes : matrix.stride);
      }
      case Op::OpTypeStruct:
        for (uint32_t member = 0; member < operands.size(); ++member) add_member(resource, type, member, offset);
        return;
      default:
        repeat(operands[0], op == Op::OpTypeArray ? constants_[operands[1]] : unsized_length,
               *decoration(type, Decoration::ArrayStride));
    }
  }

  void add_opaque(Resource& resource, uint32_t type) {
    resource.sampler.linear = true;
    resource.binding.type = VK_DESCRIPTOR_TYPE_SAMPLER;
    if (types_[type].op == Op::OpTypeSampler) return;
    const bool combined = types_[type].op == Op::OpTypeSampledImage;
    const std::span<const uint32_t> image = types_[combined ? types_[type].operands[0] : type].operands;
    const spv::Dim dim{image[1]};
    const bool depth = image[2] == 1, arrayed = image[3] != 0, multisampled = image[4] != 0;
    resource.writable = image[5] == 2 && dim != spv::Dim::SubpassData;
    resource.format = texel_format(depth ? VK_FORMAT_D32_SFLOAT : format_of(spv::ImageFormat{image[6]}, image[0]));
    // Vulkan filters across a cube's edges, which the emulator does not.
    resource.sampler.linear = !resource.format.is_integer() && dim != spv::Dim::Cube;
    if (dim == spv::Dim::Buffer) {
      resource.binding.type =
          resource.writable ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
      resource.image.width = 256;
    } else {
      resource.binding.type = dim == spv::Dim::SubpassData ? VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                              : resource.writable          ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                              : combined                   ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                                           : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
      resource.image = shape_of(dim, arrayed, multisampled);
      resource.image.levels = image[5] == 2 || multisampled ? 1 : 3;
    }
    const emulator::ImageDescriptor& shape = resource.image;
    resource.bytes.resize(shape.texels_before(shape.levels) * shape.samples * resource.format.bytes());
  }

  static emulator::ImageDescriptor shape_of(spv::Dim dim, bool arrayed, bool multisampled) {
    using enum isa::Dim;
    const unsigned layers = arrayed ? 3 : 1;
    if (dim == spv::Dim::Dim1D) return {.dim = arrayed ? D1Array : D1, .width = 32, .depth = layers};
    if (dim == spv::Dim::Dim3D) return {.dim = D3, .width = 16, .height = 8, .depth = 4};
    if (dim == spv::Dim::Cube) return {.dim = Cube, .width = 8, .height = 8, .depth = 6 * layers};
    if (!multisampled) return {.dim = arrayed ? D2Array : D2, .width = 16, .height = 8, .depth = layers};
    return {.dim = arrayed ? D2MsaaArray : D2Msaa, .width = 16, .height = 8, .depth = layers, .samples = 4};
  }

  VkFormat format_of(spv::ImageFormat format, uint32_t texel_type) {
    using enum spv::ImageFormat;
    switch (format) {
      case Rgba8: return VK_FORMAT_R8G8B8A8_UNORM;
      case Rgba16f: return VK_FORMAT_R16G16B16A16_SFLOAT;
      case R32f:
      case R32i:
      case R32ui: return texel_format(layout_of(texel_type)).name;
      case Unknown:
      case Rgba32f:
      case Rgba32i:
      case Rgba32ui: return texel_format(layout_of(texel_type, 4)).name;
      default: throw Error("the proof lacks image format {}", static_cast<int>(format));
    }
  }

  Stage stage_;
  Scene& scene_;
  std::map<uint32_t, Type> types_;
  std::map<uint32_t, uint32_t> constants_;
  std::map<std::pair<uint32_t, uint32_t>, std::string> names_;
  std::map<std::tuple<uint32_t, uint32_t, Decoration>, uint32_t> decorations_;
};

}  // namespace

void declare(const Shader& shader, Scene& scene) { const Declarations declarations(shader, scene); }

}  // namespace fossilstat::builtin::proof
