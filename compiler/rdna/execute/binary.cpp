#include "compiler/rdna/execute/binary.h"

#include "core/wire.h"

namespace fossilstat::rdna {
namespace {

// One list of the fields serves packing and unpacking.
template <class SomeBinary, class Visitor>
void visit_fields(SomeBinary& binary, Visitor& visit) {
  visit(binary.stage, binary.evaluates_patches, binary.attributes_in_registers, binary.wave_size, binary.words,
        binary.code_dwords, binary.float_mode, binary.vgpr_count, binary.user_sgprs, binary.compute_sgprs,
        binary.pixel_inputs, binary.spans_compute_units, binary.scratch_bytes_per_lane, binary.workgroup_size[0],
        binary.workgroup_size[1], binary.workgroup_size[2], binary.output_vertices, binary.input_vertices,
        binary.shared_bytes, binary.interface, binary.arguments, binary.varyings, binary.constants);
}

struct Packer {
  void operator()(const auto&... fields) { (add(fields), ...); }
  void add(auto number) { out.number(static_cast<uint32_t>(number)); }
  void add(const std::string& text) { out.text(text); }
  void add(const NamedArgument& argument) { (*this)(argument.reg, argument.name, argument.offset); }
  template <class Element>
  void add(const std::vector<Element>& elements) {
    out.number(elements.size());
    for (const Element& element : elements) add(element);
  }

  WireWriter out;
};

struct Unpacker {
  void operator()(auto&... fields) { (take(fields), ...); }
  template <class Number>
  void take(Number& number) {
    number = static_cast<Number>(in.number());
  }
  void take(std::string& text) { text = in.text(); }
  void take(NamedArgument& argument) { (*this)(argument.reg, argument.name, argument.offset); }
  template <class Element>
  void take(std::vector<Element>& elements) {
    for (uint64_t count = in.number(); count != 0; --count) take(elements.emplace_back());
  }

  WireReader in;
};

}  // namespace

std::string pack(const Binary& binary) {
  Packer packer;
  visit_fields(binary, packer);
  return packer.out.take();
}

Binary unpack_binary(std::string_view bytes) {
  Binary binary;
  Unpacker unpacker{WireReader(bytes)};
  visit_fields(binary, unpacker);
  if (!unpacker.in.rest().empty()) throw Error("a packed binary has {} bytes too many", unpacker.in.rest().size());
  return binary;
}

}  // namespace fossilstat::rdna
