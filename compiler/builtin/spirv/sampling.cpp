// Sampling and gathering: SPIR-V's operands in the order and form that the hardware takes them.
#include <bit>

#include "compiler/builtin/spirv/image.h"

namespace fossilstat::builtin::spirv {
namespace {

struct SampleRequest {
  Op op = Op::ImageSample;
  BoundImage image;
  Components coordinates;
  Components gradients;  // along x, then along y
  Components offset;
  Value reference = no_value;
  ImageOperands operands;
  uint8_t mask = 0xf;
  bool is_sparse = false;
};

Components floats_in_32_bits(Context& c, Id id) {
  return c.floats(id).map([&](Value value) { return c.resize_float(value, ir::b32); });
}

// The face that a direction points to, and the place on it, from -0.5 to 0.5.
struct CubePlace {
  Value face;
  Value major;  // twice the longest component
  Value scale;
  Components place;
};

CubePlace project_on_cube(Context& c, const Components& direction) {
  const auto of_direction = [&](Op op) { return c.op(op, direction[0], direction[1], direction[2]); };
  CubePlace cube{of_direction(Op::CubeId), of_direction(Op::CubeMa)};
  cube.scale = c.op(Op::FRcp, c.abs(cube.major));
  cube.place = {c.mul(of_direction(Op::CubeSc), cube.scale), c.mul(of_direction(Op::CubeTc), cube.scale)};
  return cube;
}

// The quotient rule, on the components that the face chose.
Components gradient_on_face(Context& c, const CubePlace& cube, const Components& change) {
  const Value is_x = c.less(cube.face, 2);
  const Value is_not_z = c.less(cube.face, 4);
  const Value is_negative = c.less(cube.major, 0);
  const auto by_axis = [&](const Components& each) {
    return c.select(is_x, each[0], c.select(is_not_z, each[1], each[2]));
  };
  const Components facing = change.map([&](Value value) { return c.select(is_negative, c.neg(value), value); });
  const Value down = c.neg(change[1]);
  const Components along = {by_axis({c.neg(facing[2]), change[0], facing[0]}), by_axis({down, facing[2], down})};
  const Value growth = c.scale(by_axis(facing), 2);
  return along.zip(cube.place,
                   [&](Value own, Value place) { return c.mul(c.sub(own, c.mul(growth, place)), cube.scale); });
}

// The hardware wants a place from 1 to 2, and the face plus eight times the layer.
void address_cube(Context& c, SampleRequest& request) {
  const CubePlace cube = project_on_cube(c, request.coordinates);
  if (request.gradients.size() != 0) {
    Components gradients = gradient_on_face(c, cube, request.gradients.slice(0, 3));
    gradients.append(gradient_on_face(c, cube, request.gradients.slice(3, 3)));
    request.gradients = gradients;
  }
  const Value face = request.coordinates.size() > 3 ? c.add(c.scale(request.coordinates[3], 8), cube.face) : cube.face;
  request.coordinates = {c.plus(cube.place[0], 1.5), c.plus(cube.place[1], 1.5), face};
}

// Six bits in a byte for each axis.
Value pack_offset(Context& c, const Components& offset) {
  Value word = c.b.u32(0);
  for (uint32_t axis = 0; axis < offset.size() && axis < 3; ++axis) {
    const Value whole = c.resize(offset[axis], ir::b32, true);
    word = c.op(Op::Or, word, c.shift_by(Op::Shl, c.op(Op::And, whole, c.b.u32(0x3f)), 8 * axis));
  }
  return word;
}

Value emit_sample(Context& c, const SampleRequest& request) {
  const Pointer& handle = request.image.handle;
  const ImageOperands& given = request.operands;
  ir::ImageMode mode{request.image.dim(), request.mask};
  if (request.is_sparse) mode.parts = ir::ImageSparse;
  Components operands = {load_descriptor(c, handle.descriptor, DescriptorPart::Image),
                         load_descriptor(c, handle.sampler, DescriptorPart::Sampler)};
  const auto add = [&](uint8_t part, const Components& values) {
    mode.parts |= part;
    operands.append(values);
  };
  const bool has_gradients = request.gradients.size() != 0;
  const bool is_implicit =
      given.level == 0 && !has_gradients && c.has_derivatives && (request.op != Op::ImageGather || given.bias != 0);

  if (const Value offset = pack_offset(c, request.offset); c.b.as_constant(offset) != 0) add(ir::ImageOffset, {offset});
  if (is_implicit && given.bias != 0) add(ir::ImageBias, floats_in_32_bits(c, given.bias).slice(0, 1));
  if (request.reference != no_value) add(ir::ImageCompare, {request.reference});
  if (has_gradients) add(ir::ImageGradient, request.gradients);
  operands.append(request.coordinates);
  if (is_implicit || has_gradients) {
    if (given.least_level != 0) add(ir::ImageClamp, floats_in_32_bits(c, given.least_level).slice(0, 1));
  } else if (given.level != 0) {
    add(ir::ImageLevel, floats_in_32_bits(c, given.level).slice(0, 1));
  } else {
    mode.parts |= ir::ImageLevelZero;
  }
  const uint8_t flags = handle.flags & ir::flag::non_uniform;
  const unsigned dwords = request.op == Op::ImageGather ? 4 : std::popcount(request.mask);
  return c.b.emit(request.op, ir::dwords(request.is_sparse ? dwords + 1 : dwords), operands,
                  {.imm = mode.pack(), .flags = flags});
}

// `operands_word` is where the instruction's Image Operands would be.
SampleRequest read_request(Context& c, Instruction in, Op op, uint32_t operands_word, bool compares, bool projects) {
  SampleRequest request{.op = op, .image = bound_image(c, in[3]), .is_sparse = is_sparse(in)};
  const ImageShape& shape = request.image.shape;
  require(shape.dim <= spv::DimRect && !shape.multisampled, "an image of this shape cannot be sampled");
  const uint32_t axes = request.image.axes();
  const Components given = floats_in_32_bits(c, in[4]);
  request.coordinates = given.slice(0, axes);
  if (compares) request.reference = floats_in_32_bits(c, in[5])[0];
  if (projects) {
    const Value factor = c.op(Op::FRcp, given[axes]);
    request.coordinates = request.coordinates.map([&](Value value) { return c.mul(value, factor); });
    if (compares) request.reference = c.mul(request.reference, factor);
  }
  if (shape.arrayed) {
    request.coordinates.push_back(op == Op::ImageQueryLod ? c.b.f32(0) : c.op(Op::FRoundEven, given[axes]));
  }
  request.operands = read_image_operands(in, operands_word);
  if (request.operands.gradient_x != 0) {
    request.gradients = floats_in_32_bits(c, request.operands.gradient_x).slice(0, axes);
    request.gradients.append(floats_in_32_bits(c, request.operands.gradient_y).slice(0, axes));
  }
  if (request.operands.offset != 0) request.offset = c.integers(request.operands.offset);
  if (shape.dim == spv::DimCube) address_cube(c, request);
  return request;
}

void sample(Context& c, Instruction in, bool compares, bool projects) {
  SampleRequest request = read_request(c, in, Op::ImageSample, compares ? 6 : 5, compares, projects);
  if (compares) request.mask = 1;
  define_texel(c, in, emit_sample(c, request));
}

void gather(Context& c, Instruction in, bool compares) {
  SampleRequest request = read_request(c, in, Op::ImageGather, 6, compares, false);
  request.mask = compares ? 1 : 1U << (c.constant(in[5]) & 3);
  if (request.operands.offsets == 0) return define_texel(c, in, emit_sample(c, request));
  // With an offset for each texel, each is the last of a gather of its own: the one at the footprint's origin.
  const Components offsets(c.leaves(request.operands.offsets));
  Components texels;
  Value residency = c.b.u32(0);
  for (uint32_t i = 0; i < 4; ++i) {
    request.offset = offsets.slice(2 * i, 2);
    require(c.b.type(request.offset[0]).bits >= 8 && c.b.type(request.offset[1]).bits >= 8,
            "an operand has the wrong type");
    const Value gathered = emit_sample(c, request);
    texels.push_back(c.b.extract(gathered, 3));
    if (request.is_sparse) residency = c.op(Op::Or, residency, c.b.extract(gathered, 4));
  }
  if (request.is_sparse) texels.push_back(residency);
  define_texel(c, in, c.b.vec(texels));
}

void query_level(Context& c, Instruction in) {
  require(c.has_derivatives, "the stage has no derivatives");
  SampleRequest request = read_request(c, in, Op::ImageQueryLod, in.size(), false, false);
  request.mask = 3;
  define_texel(c, in, emit_sample(c, request));
}

}  // namespace

bool translate_sampling(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpImageSparseSampleImplicitLod:
    case spv::OpImageSparseSampleExplicitLod:
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleExplicitLod: sample(c, in, false, false); break;
    case spv::OpImageSparseSampleDrefImplicitLod:
    case spv::OpImageSparseSampleDrefExplicitLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleDrefExplicitLod: sample(c, in, true, false); break;
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjExplicitLod: sample(c, in, false, true); break;
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSampleProjDrefExplicitLod: sample(c, in, true, true); break;
    case spv::OpImageSparseGather:
    case spv::OpImageGather: gather(c, in, false); break;
    case spv::OpImageSparseDrefGather:
    case spv::OpImageDrefGather: gather(c, in, true); break;
    case spv::OpImageQueryLod: query_level(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
