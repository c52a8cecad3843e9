// A few scalar instructions read an image's size from its descriptor long before image_get_resinfo would return it.
#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// A few scalar instructions read an image's size from its descriptor long before image_get_resinfo would return it.
//
//   w = image_size d, level     ->     w = max((d.width + 1) >> (d.base_level + level), 1), or 0 if d is null
namespace fossilstat::builtin::opt {
namespace {

using ir::ImageDim;

struct DescriptorField {
  unsigned dword, offset, width;
};

// The three sizes are stored less one. For an array, the depth is the last layer's number.
constexpr DescriptorField width_low = {1, 30, 2}, width_high = {2, 0, 12}, height = {2, 14, 14}, depth = {4, 0, 13};
constexpr DescriptorField base_level = {3, 12, 4}, last_level = {3, 16, 4}, base_layer = {4, 16, 13};
constexpr unsigned format_dword = 1;  // Zero only in a null descriptor, whose sizes are all zero.

class SizeReader : public LiveRewriter {
 public:
  using LiveRewriter::LiveRewriter;

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::ImageSize) return copy(old);
    const ir::ImageMode mode = ir::ImageMode::unpack(in[old].imm);
    const Value descriptor = operand(old, 0);
    const auto read = [&](DescriptorField field) {
      return b.alu(Op::UBfe, b.extract(descriptor, field.dword), b.u32(field.offset), b.u32(field.width));
    };
    const Value one = b.u32(1);
    // A multisampled image has one level, and keeps its sample count in place of the last.
    const bool has_levels = mode.dim < ImageDim::D2Multisample;
    const auto at_level = [&](Value less_one) {
      const Value size = b.alu(Op::IAdd, less_one, one);
      if (!has_levels) return size;
      return b.alu(Op::UMax, b.alu(Op::UShr, size, b.alu(Op::IAdd, read(base_level), operand(old, 1))), one);
    };
    const auto count = [&](DescriptorField first, DescriptorField last) {
      const Value before = read(first);
      return b.alu(Op::IAdd, b.alu(Op::ISub, read(last), before), one);
    };
    const Value low = read(width_low);
    const std::array channels = {
        at_level(b.alu(Op::IAdd, low, b.alu(Op::Shl, read(width_high), b.u32(width_low.width)))),
        mode.dim == ImageDim::D1Array ? count(base_layer, depth) : at_level(read(height)),
        mode.dim == ImageDim::D3 ? at_level(read(depth)) : count(base_layer, depth),
        has_levels ? count(base_level, last_level) : one};
    const Value is_null = in.info.robustness.null_descriptors
                              ? b.alu(Op::IEq, b.extract(descriptor, format_dword), b.u32(0))
                              : b.boolean(false);
    std::vector<Value> wanted;
    for (unsigned channel = 0; channel < channels.size(); ++channel) {
      if ((mode.mask >> channel & 1) != 0) wanted.push_back(b.select(is_null, b.u32(0), channels[channel]));
    }
    return b.vec(wanted);
  }
};

}  // namespace

void read_image_sizes(ir::Shader& shader) {
  if (contains(shader, Op::ImageSize)) shader = SizeReader(shader).run();
}

}  // namespace fossilstat::builtin::opt
