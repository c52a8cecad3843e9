#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/lower/formats.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/outputs.h"
#include "compiler/builtin/opt/analysis.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint8_t alpha_channel = 1 << 3;

struct ColourPlan {
  ColourExport form = ColourExport::None;
  uint8_t channels = 0;
  std::array<uint8_t, 4> bits{};
};

ColourExport export_form(const Format& format, uint8_t channels, bool blends) {
  const uint8_t bits = format.channels.bits[0];
  const isa::Numeric numeric = format.channels.numeric;
  const bool is_normalised_16 = bits == 16 && (numeric == isa::Numeric::Unorm || numeric == isa::Numeric::Snorm);
  if (bits >= 32 || (is_normalised_16 && blends)) {
    return channels <= 1 ? ColourExport::R32 : channels <= 3 ? ColourExport::Rg32 : ColourExport::Rgba32;
  }
  if (is_normalised_16) return numeric == isa::Numeric::Unorm ? ColourExport::Unorm16 : ColourExport::Snorm16;
  if (format.is_integer()) return numeric == isa::Numeric::Uint ? ColourExport::Uint16 : ColourExport::Sint16;
  return ColourExport::Float16;
}

ColourPlan plan_colour(const ProgramInput& program, uint32_t location) {
  if (!program.colour_attachments) return {ColourExport::Rgba32, 0xf};
  const bool is_second_source = program.dual_source_blend && location == 1;
  const size_t index = is_second_source ? 0 : location;
  const ColourAttachment attachment =
      index < program.colour_attachments->size() ? (*program.colour_attachments)[index] : ColourAttachment();
  const bool covers = program.alpha_to_coverage && location == 0;
  if (attachment.format == VK_FORMAT_UNDEFINED || attachment.write_mask == 0) {
    return covers ? ColourPlan{ColourExport::Rgba32, alpha_channel} : ColourPlan();
  }
  const Format format = describe_format(attachment.format).value_or(Format{{{8, 8, 8, 8}, isa::Numeric::Unorm}});
  uint8_t channels = attachment.write_mask & ((1U << format.channels.channels()) - 1);
  if (attachment.blends || covers) channels |= alpha_channel;
  return {export_form(format, channels, attachment.blends), channels, format.channels.bits};
}

class FragmentExporter : public ir::Rewriter {
 public:
  FragmentExporter(const ir::Shader& shader, const ProgramInput& program)
      : Rewriter(shader), program_(program), outputs_(shader) {}

  ir::Shader run_and_export() {
    rewrite_range(0, in.size());
    std::vector<PendingExport> exports;
    const PendingExport depth{isa::export_target::mrtz,
                              {stored(slot_depth), stored(slot_stencil), stored(slot_sample_mask), no_value}};
    if (!depth.is_empty()) exports.push_back(depth);
    for (uint32_t location = 0; location < max_colour_attachments; ++location) {
      const ColourPlan plan = plan_colour(program_, location);
      const PendingExport colour = colour_export(location, plan);
      if (colour.is_empty()) continue;
      exports.push_back(colour);
      out.info.colour_exports[location] = plan.form;
      ++out.info.output_count;
    }
    // With nothing to export, the hardware needs to hear from a wave only which pixels it killed.
    if (exports.empty() && (opt::contains(out, Op::Terminate) || opt::contains(out, Op::Demote)))
      exports.push_back({isa::export_target::null});
    if (!exports.empty()) exports.back().bits |= ir::ExportDone | ir::ExportValidMask;
    for (const PendingExport& each : exports) each.emit(b);
    return std::move(out);
  }

 private:
  Value rewrite(Value old) override { return in[old].op == Op::StoreOutput ? no_value : copy(old); }

  Value stored(uint32_t slot) { return outputs_.has(slot) ? mapped(outputs_[slot]) : no_value; }

  // Packing saturates to 16 bits, and the hardware would cut the rest off.
  Value clamp_integer(Value value, ColourExport form, uint32_t bits) {
    if (bits >= 16 || bits == 0) return value;
    if (form == ColourExport::Uint16) return b.alu(Op::UMin, value, b.u32((1U << bits) - 1));
    if (form != ColourExport::Sint16) return value;
    const Value capped = b.alu(Op::IMin, value, b.u32((1U << (bits - 1)) - 1));
    return b.alu(Op::IMax, capped, b.u32(-(1U << (bits - 1))));
  }

  Value pack_pair(ColourExport form, Value low, Value high) {
    if (low == no_value && high == no_value) return no_value;
    const Op op = form == ColourExport::Float16   ? Op::PackHalfRtz
                  : form == ColourExport::Unorm16 ? Op::PackUnorm16
                  : form == ColourExport::Snorm16 ? Op::PackSnorm16
                  : form == ColourExport::Uint16  ? Op::PackUint16
                                                  : Op::PackSint16;
    const Value zero = b.u32(0);
    return b.alu(op, low == no_value ? zero : low, high == no_value ? zero : high);
  }

  PendingExport colour_export(uint32_t location, const ColourPlan& plan) {
    PendingExport colour{isa::export_target::mrt0 + location};
    std::array<Value, 4>& channels = colour.channels;
    for (uint32_t i = 0; i < 4; ++i) {
      if ((plan.channels >> i & 1) == 0 || !outputs_.has(4 * location + i)) continue;
      channels[i] = clamp_integer(stored(4 * location + i), plan.form, plan.bits[i]);
    }
    if (plan.form < ColourExport::Float16) return colour;
    channels = {pack_pair(plan.form, channels[0], channels[1]), pack_pair(plan.form, channels[2], channels[3]),
                no_value, no_value};
    colour.bits = ir::ExportCompressed;
    return colour;
  }

  const ProgramInput& program_;
  Outputs outputs_;
};

}  // namespace

void export_fragment_outputs(ir::Shader& fragment, const ProgramInput& program) {
  fragment = FragmentExporter(fragment, program).run_and_export();
}

}  // namespace fossilstat::builtin::lower
