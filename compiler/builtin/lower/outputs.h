#pragma once

#include <array>

#include "compiler/builtin/lower/front_ops.h"

namespace fossilstat::builtin::lower {

// What a shader stores to each slot; no_value where it stores nothing, or nothing defined.
class Outputs {
 public:
  explicit Outputs(const ir::Shader& shader);

  Value operator[](uint32_t slot) const { return values_[slot]; }
  bool has(uint32_t slot) const { return values_[slot] != no_value; }

 private:
  std::array<Value, slot_count> values_;
};

// An export that is still to be emitted. A channel of no_value is left out.
struct PendingExport {
  uint32_t target = 0;
  std::array<Value, 4> channels = {no_value, no_value, no_value, no_value};
  uint32_t bits = 0;  // ir::ExportBits

  bool is_empty() const;
  void emit(ir::Builder& b) const;
};

}  // namespace fossilstat::builtin::lower
