#pragma once

#include <array>

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/lower/records.h"

namespace fossilstat::builtin::lower {

// What a shader stores to the slots that can reach the next stage.
class Outputs {
 public:
  explicit Outputs(const ir::Shader& shader);

  // Whether anything defined is stored there.
  bool has(uint32_t slot) const { return stored_[slot]; }
  // The one value that every vertex has there, or no_value.
  Value operator[](uint32_t slot) const { return values_[slot]; }
  Rate rate_of(uint32_t slot) const { return per_primitive_[slot] ? Rate::Primitive : Rate::Vertex; }

 private:
  std::array<Value, slot_count> values_;
  Slots stored_, per_primitive_;
};

// An export that is still to be emitted. A channel of no_value is left out.
struct PendingExport {
  uint32_t target = 0;
  std::array<Value, 4> channels = {no_value, no_value, no_value, no_value};
  uint32_t bits = 0;  // ir::ExportBits

  bool is_empty() const;
  void emit(ir::Builder& b) const;
};

// A vertex's or a primitive's outputs, with no_value where it has none.
using OutputValues = std::array<Value, slot_count>;

// vertex_exports.cpp. These follow the parameters of the builder's shader.
Slots exported_slots(const ShaderInfo& info, const ProgramInput& program);
void export_vertex(ir::Builder& b, const OutputValues& values, const ProgramInput& program);
void export_parameters(ir::Builder& b, const OutputValues& values, Rate rate);

// stream_out.cpp. These follow its captures. `starts` are where each buffer's records begin, in bytes.
void store_captures(ir::Builder& b, uint32_t stream, const OutputValues& values, std::span<const Value> starts,
                    Value record);
// In the hardware's plain vertex stage, which counts the records itself.
void stream_out_vertex(ir::Builder& b, const OutputValues& values);

// For one lane of an NGG workgroup, which waits for the workgroups before it and takes room for as many of each
// stream's primitives as fit. A stream or a buffer that is not in use has no_value.
struct StreamClaim {
  std::array<Value, stream_buffer_count> starts;
  std::array<Value, stream_count> primitives;
};
StreamClaim claim_stream_room(ir::Builder& b, const std::array<Value, stream_count>& primitives, uint32_t corners);

}  // namespace fossilstat::builtin::lower
