#pragma once

#include <array>
#include <string_view>

#include "compiler/builtin/mir/mir.h"

// What the printer and the parser share.
namespace fossilstat::builtin::mir {

using Words = std::span<const std::string_view>;

inline constexpr std::array<std::string_view, 4> form_words = {"structured", "graph", "allocated", "hardware"};

struct NamedRegister {
  std::string_view name;
  isa::Reg reg;
  unsigned dwords;
};
inline constexpr std::array<NamedRegister, 9> named_registers = {{{"vcc", isa::vcc, 2},
                                                                  {"vcc_lo", isa::vcc, 1},
                                                                  {"vcc_hi", isa::vcc_hi, 1},
                                                                  {"exec", isa::exec, 2},
                                                                  {"exec_lo", isa::exec, 1},
                                                                  {"exec_hi", isa::exec_hi, 1},
                                                                  {"m0", isa::m0, 1},
                                                                  {"null", isa::null, 1},
                                                                  {"scc", isa::scc, 1}}};

// One of the things an instruction holds besides its opcode and operands.
struct Field {
  std::string_view name;
  int64_t (*get)(const Instruction&);
  void (*set)(Instruction&, int64_t);
  Words words;  // for the values from 0 up, where they have names
  bool is_flag;
};
std::span<const Field> fields();

}  // namespace fossilstat::builtin::mir
