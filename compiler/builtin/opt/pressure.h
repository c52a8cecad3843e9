#pragma once

#include <algorithm>
#include <vector>

#include "compiler/builtin/opt/analysis.h"

namespace fossilstat::builtin::opt {

struct Registers {
  int sgprs = 0;
  int vgprs = 0;

  Registers operator+(Registers other) const { return {sgprs + other.sgprs, vgprs + other.vgprs}; }
  Registers operator-(Registers other) const { return {sgprs - other.sgprs, vgprs - other.vgprs}; }
  void raise_to(Registers other) { *this = {std::max(sgprs, other.sgprs), std::max(vgprs, other.vgprs)}; }
};

Registers registers_of(const Target& target, ir::Type type, Spread spread);

// A guess at the most registers that will be live, for a pass that must not cause spills or cost a wave.
struct Pressure {
  Pressure(const ir::Shader& shader, const std::vector<uint8_t>& live, const std::vector<Spread>& spread);

  Registers overall;
  std::vector<Registers> at;
  std::vector<Registers> within;  // By If or Loop.
};

}  // namespace fossilstat::builtin::opt
