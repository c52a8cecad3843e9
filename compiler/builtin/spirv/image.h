#pragma once

#include "compiler/builtin/spirv/context.h"

// What sampling, texel access and atomics share.
namespace fossilstat::builtin::spirv {

// The optional operands of an image instruction, as ids; 0 for one that is absent.
struct ImageOperands {
  Id bias = 0;
  Id level = 0;
  Id gradient_x = 0;
  Id gradient_y = 0;
  Id offset = 0;
  Id offsets = 0;
  Id sample = 0;
  Id least_level = 0;
  bool is_coherent = false;
};

ImageOperands read_image_operands(Instruction in, uint32_t word);

// A value of an image or sampled image type, or a pointer to one.
struct BoundImage {
  Pointer handle;
  ImageShape shape;

  uint32_t axes() const;  // not counting the layer
  ir::ImageDim dim() const;
};

BoundImage bound_image(Context& c, Id id);
// That of an OpImageTexelPointer, or of its untyped form.
BoundImage image_of_texel(Context& c, Instruction texel_pointer);

// The first operands and the last of the IR's load, store or atomic for one texel.
struct TexelAddress {
  Value descriptor = no_value;
  Components coordinates;
  bool is_buffer = false;
  ir::ImageMode mode;
  uint8_t flags = 0;
};

TexelAddress texel_address(Context& c, const BoundImage& image, Id coordinate, const ImageOperands& operands);

// Whether it also says if its texels were resident.
bool is_sparse(Instruction in);

// Defines an instruction's result from the dwords of a texel, of which a sparse one's last is the residency code.
void define_texel(Context& c, Instruction in, Value texel);

// sampling.cpp
bool translate_sampling(Context& c, Instruction in);

}  // namespace fossilstat::builtin::spirv
