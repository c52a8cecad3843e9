// Image handles, texel access and queries.
#include "compiler/builtin/spirv/image.h"

#include <algorithm>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/heaps.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t cube_faces = 6;

uint32_t channels_of(uint32_t format) {
  constexpr uint32_t one[] = {spv::ImageFormatR32f,  spv::ImageFormatR16f,     spv::ImageFormatR16,
                              spv::ImageFormatR8,    spv::ImageFormatR16Snorm, spv::ImageFormatR8Snorm,
                              spv::ImageFormatR32i,  spv::ImageFormatR16i,     spv::ImageFormatR8i,
                              spv::ImageFormatR32ui, spv::ImageFormatR16ui,    spv::ImageFormatR8ui};
  constexpr uint32_t two[] = {spv::ImageFormatRg32f,  spv::ImageFormatRg16f,     spv::ImageFormatRg16,
                              spv::ImageFormatRg8,    spv::ImageFormatRg16Snorm, spv::ImageFormatRg8Snorm,
                              spv::ImageFormatRg32i,  spv::ImageFormatRg16i,     spv::ImageFormatRg8i,
                              spv::ImageFormatRg32ui, spv::ImageFormatRg16ui,    spv::ImageFormatRg8ui,
                              spv::ImageFormatR64ui,  spv::ImageFormatR64i};
  if (std::ranges::count(one, format) != 0) return 1;
  if (std::ranges::count(two, format) != 0) return 2;
  return format == spv::ImageFormatR11fG11fB10f ? 3 : 4;
}

BoundImage checked_image(const Pointer& handle) {
  require(
      handle.space == Space::Resource && (handle.type->kind == Kind::Image || handle.type->kind == Kind::SampledImage),
      "an operand must be an image");
  const ImageShape shape = handle.type->image;
  const bool is_flat = shape.dim == spv::Dim2D || shape.dim == spv::DimSubpassData;
  require(shape.dim <= spv::DimSubpassData && (is_flat || !shape.multisampled) &&
              (shape.dim != spv::Dim3D || !shape.arrayed),
          "an image has an unknown shape");
  return {handle, shape};
}

// Only sampling knows of cubes. To anything else a face is a layer.
ir::ImageDim storage_dim(const BoundImage& image) {
  return image.shape.dim == spv::DimCube ? ir::ImageDim::D2Array : image.dim();
}

Components signed_words(Context& c, Id id) {
  return c.integers(id).map([&](Value value) { return c.resize(value, ir::b32, true); });
}

// An input attachment is read at the fragment's own pixel and layer.
Components attachment_coordinates(Context& c, const Components& offset) {
  Components coordinates;
  for (uint32_t axis = 0; axis < 2; ++axis) {
    const Value pixel = c.b.convert(Op::F2I, ir::b32, load_built_in(c, spv::BuiltInFragCoord, axis));
    coordinates.push_back(c.op(Op::IAdd, pixel, offset[axis]));
  }
  coordinates.push_back(load_built_in(c, c.program.multiview ? spv::BuiltInViewIndex : spv::BuiltInLayer, 0));
  return coordinates;
}

void read_texel(Context& c, Instruction in) {
  const BoundImage image = bound_image(c, in[3]);
  TexelAddress address = texel_address(c, image, in[4], read_image_operands(in, 5));
  if (is_sparse(in) && address.is_buffer) throw Unsupported("the residency of a texel buffer");
  if (is_sparse(in)) address.mode.parts |= ir::ImageSparse;
  if (in.opcode() == spv::OpImageFetch || in.opcode() == spv::OpImageSparseFetch)
    address.flags = (address.flags & ir::flag::non_uniform) | ir::flag::reorder;
  Components operands = {address.descriptor};
  operands.append(address.coordinates);
  define_texel(c, in,
               c.b.emit(address.is_buffer ? Op::LoadTexel : Op::ImageLoad, ir::dwords(is_sparse(in) ? 5 : 4), operands,
                        {.imm = address.is_buffer ? 0 : address.mode.pack(), .flags = address.flags}));
}

void write_texel(Context& c, Instruction in) {
  const BoundImage image = bound_image(c, in[1]);
  TexelAddress address = texel_address(c, image, in[2], read_image_operands(in, 4));
  const Type& type = c.type_of(in[3]);
  require(type.bits >= 8, "an operand has the wrong type");
  Components texel = c.numbers(in[3]);
  texel = type.bits == 64 ? c.reinterpret({texel[0]}, ir::b32) : texel.map([&](Value channel) {
    return type.scalar == Kind::Float ? c.resize_float(channel, ir::b32) : c.resize(channel, ir::b32, type.is_signed);
  });
  texel = texel.slice(0, std::min(texel.size(), channels_of(image.shape.format)));
  const Value data = c.b.vec(texel);
  const uint8_t flags = address.flags & ~ir::flag::reorder;
  if (address.is_buffer) {
    c.b.emit(Op::StoreTexel, ir::no_type, {address.descriptor, address.coordinates[0], data}, {.flags = flags});
    return;
  }
  address.mode.mask = (1U << texel.size()) - 1;
  Components operands = {address.descriptor, data};
  operands.append(address.coordinates);
  c.b.emit(Op::ImageStore, ir::no_type, operands, {.imm = address.mode.pack(), .flags = flags});
}

// Width, height, depth or layers, and levels.
Value resource_info(Context& c, const BoundImage& image, Value level) {
  const Value descriptor = load_descriptor(c, image.handle.descriptor, DescriptorPart::Image);
  const uint8_t flags = image.handle.flags & ir::flag::non_uniform;
  return c.b.emit(Op::ImageSize, ir::dwords(4), {descriptor, level},
                  {.imm = ir::ImageMode{storage_dim(image)}.pack(), .flags = flags});
}

Components image_size(Context& c, const BoundImage& image, Value level) {
  if (image.shape.dim == spv::DimBuffer) return {load_descriptor_word(c, image.handle, 2)};
  const bool is_cube = image.shape.dim == spv::DimCube;
  const uint32_t axes = is_cube ? 2 : image.axes();
  const Value info = resource_info(c, image, level);
  Components size;
  for (uint32_t axis = 0; axis < axes; ++axis) size.push_back(c.b.extract(info, axis));
  if (image.shape.arrayed) {
    const Value layers = c.b.extract(info, axes);
    size.push_back(c.op(Op::UDiv, layers, c.b.u32(is_cube ? cube_faces : 1)));
  }
  return size;
}

Components query_image(Context& c, Instruction in) {
  const BoundImage image = bound_image(c, in[3]);
  switch (in.opcode()) {
    case spv::OpImageQuerySize: return image_size(c, image, c.b.u32(0));
    case spv::OpImageQuerySizeLod: return image_size(c, image, c.word(in[4]));
    case spv::OpImageQueryLevels: return {c.b.extract(resource_info(c, image, c.b.u32(0)), 3)};
    default: {
      // A multisampled image's descriptor has the logarithm of its samples where others have their last level.
      const Components field = {load_descriptor_word(c, image.handle, 3), c.b.u32(16), c.b.u32(4), c.b.u32(1)};
      // That dword is zero only in a null descriptor, which has no samples.
      const Value one = c.info.robustness.null_descriptors ? c.op(Op::UMin, field[0], field[3]) : field[3];
      return {c.shift(Op::Shl, one, c.op(Op::UBfe, field[0], field[1], field[2]))};
    }
  }
}

void combine_with_sampler(Context& c, Instruction in) {
  Pointer image = bound_image(c, in[3]).handle;
  const Pointer sampler = c.pointer(in[4]);
  require(sampler.space == Space::Resource, "an operand must be a sampler");
  image.sampler = sampler.sampler;
  image.flags |= sampler.flags & ir::flag::non_uniform;
  c.define(in, image);
}

void point_to_texel(Context& c, Instruction in) {
  Pointer pointer = image_of_texel(c, in).handle;
  const Type& type = c.type(in[1]);
  require(type.kind == Kind::Pointer && type.element != nullptr, "a result does not match its type");
  pointer.space = Space::Texel;
  pointer.type = type.element;
  pointer.texel = in[2];
  c.define(in, pointer);
}

}  // namespace

uint32_t BoundImage::axes() const {
  if (shape.dim == spv::Dim1D || shape.dim == spv::DimBuffer) return 1;
  return shape.dim == spv::Dim3D || shape.dim == spv::DimCube ? 3 : 2;
}

ir::ImageDim BoundImage::dim() const {
  using enum ir::ImageDim;
  const bool has_layers = shape.arrayed || shape.dim == spv::DimSubpassData;
  switch (shape.dim) {
    case spv::Dim1D: return has_layers ? D1Array : D1;
    case spv::Dim3D: return D3;
    case spv::DimCube: return Cube;
    default: return shape.multisampled ? (has_layers ? D2MultisampleArray : D2Multisample) : has_layers ? D2Array : D2;
  }
}

BoundImage bound_image(Context& c, Id id) { return checked_image(c.pointer(id)); }

BoundImage image_of_texel(Context& c, Instruction texel_pointer) {
  if (texel_pointer.opcode() == spv::OpImageTexelPointer)
    return checked_image(as_resource(c.pointer(texel_pointer[3])));
  return checked_image(as_resource(retyped(c.pointer(texel_pointer[4]), c.type(texel_pointer[3]))));
}

ImageOperands read_image_operands(Instruction in, uint32_t word) {
  ImageOperands operands;
  if (word >= in.size()) return operands;
  const uint32_t mask = in[word++];
  const auto take = [&](uint32_t bits) { return (mask & bits) != 0 ? in[word++] : 0; };
  operands.bias = take(spv::ImageOperandsBiasMask);
  operands.level = take(spv::ImageOperandsLodMask);
  operands.gradient_x = take(spv::ImageOperandsGradMask);
  operands.gradient_y = take(spv::ImageOperandsGradMask);
  operands.offset = take(spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask);
  operands.offsets = take(spv::ImageOperandsConstOffsetsMask);
  operands.sample = take(spv::ImageOperandsSampleMask);
  operands.least_level = take(spv::ImageOperandsMinLodMask);
  take(spv::ImageOperandsMakeTexelAvailableMask);
  take(spv::ImageOperandsMakeTexelVisibleMask);
  operands.offsets |= take(spv::ImageOperandsOffsetsMask);
  operands.is_coherent = (mask & (spv::ImageOperandsNonPrivateTexelMask | spv::ImageOperandsVolatileTexelMask)) != 0;
  return operands;
}

TexelAddress texel_address(Context& c, const BoundImage& image, Id coordinate, const ImageOperands& operands) {
  const ImageShape& shape = image.shape;
  TexelAddress address{
      .is_buffer = shape.dim == spv::DimBuffer, .mode = {storage_dim(image)}, .flags = image.handle.flags};
  if (operands.is_coherent) address.flags |= ir::flag::coherent;
  if (shape.dim == spv::DimSubpassData) address.flags |= ir::flag::reorder;
  if ((address.flags & ir::flag::coherent) != 0) address.flags &= ~ir::flag::reorder;
  address.descriptor =
      load_descriptor(c, image.handle.descriptor, address.is_buffer ? DescriptorPart::Buffer : DescriptorPart::Image);

  const Components given = signed_words(c, coordinate);
  if (shape.dim == spv::DimSubpassData) {
    address.coordinates = attachment_coordinates(c, given);
  } else {
    const Components offset = operands.offset != 0 ? signed_words(c, operands.offset) : Components();
    for (uint32_t axis = 0; axis < image.axes(); ++axis) {
      address.coordinates.push_back(axis < offset.size() ? c.op(Op::IAdd, given[axis], offset[axis]) : given[axis]);
    }
    if (address.is_buffer) return address;
    if (shape.arrayed && shape.dim != spv::DimCube) address.coordinates.push_back(given[image.axes()]);
  }
  if (shape.multisampled) {
    address.coordinates.push_back(operands.sample != 0 ? c.word(operands.sample) : c.b.u32(0));
  } else if (operands.level != 0) {
    address.coordinates.push_back(c.word(operands.level));
    address.mode.parts = ir::ImageLevel;
  }
  return address;
}

bool is_sparse(Instruction in) {
  return in.opcode() >= spv::OpImageSparseSampleImplicitLod && in.opcode() <= spv::OpImageSparseRead;
}

void define_texel(Context& c, Instruction in, Value texel) {
  require(!is_sparse(in) || c.type(in[1]).members.size() == 2, "a result does not match its type");
  const Type& type = is_sparse(in) ? *c.type(in[1]).members[1].type : c.type(in[1]);
  require(type.bits >= 8 && type.leaves <= 4, "a result does not match its type");
  Components channels;
  for (uint32_t i = 0; i < 4; ++i) channels.push_back(c.b.extract(texel, i));
  if (type.bits == 64) {
    // Such a format has one channel, and the descriptor puts its alpha in the last two dwords.
    const Components wide = c.reinterpret(channels, ir::b64);
    const Value zero = c.b.constant(ir::b64, 0);
    channels = {wide[0], zero, zero, wide[1]};
  }
  Components results;
  if (is_sparse(in)) results.push_back(c.b.extract(texel, c.b.type(texel).count - 1));
  for (const Value channel : channels.slice(0, type.leaves)) {
    results.push_back(type.scalar == Kind::Float ? c.resize_float(channel, type.leaf_type())
                                                 : c.resize(channel, type.leaf_type()));
  }
  c.define(in, results);
}

bool translate_image(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpSampledImage: combine_with_sampler(c, in); break;
    case spv::OpImage: c.define(in, bound_image(c, in[3]).handle); break;
    case newer::op_untyped_image_texel_pointer:
    case spv::OpImageTexelPointer: point_to_texel(c, in); break;
    case spv::OpImageSparseTexelsResident: {
      const Value code = c.word(in[3]);
      c.define(in, c.op(Op::IEq, code, c.b.u32(0)));
      break;
    }
    case spv::OpImageSparseFetch:
    case spv::OpImageSparseRead:
    case spv::OpImageFetch:
    case spv::OpImageRead: read_texel(c, in); break;
    case spv::OpImageWrite: write_texel(c, in); break;
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples: {
      const Type& type = c.type(in[1]);
      require(type.scalar == Kind::Int, "a result does not match its type");
      c.define(in, query_image(c, in).map([&](Value value) { return c.resize(value, type.leaf_type()); }));
      break;
    }
    default: return translate_sampling(c, in);
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
