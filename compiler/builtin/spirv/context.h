#pragma once

#include <deque>
#include <string>
#include <vector>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/spirv/interface.h"
#include "compiler/builtin/spirv/maths.h"
#include "compiler/builtin/spirv/pointer.h"

namespace fossilstat::builtin::spirv {

// Inlining and large aggregates let a small module stand for a vast shader. Work is counted in instructions and
// leaves, and a shader that needs more than this is refused.
inline constexpr uint32_t max_translation_steps = 1 << 23;
inline constexpr uint32_t max_shader_instructions = 1 << 20;

// One stage on its way to the IR: what each id stands for so far. Asking for an id as something that it is not is an
// error in the module.
class Context : public Maths {
 public:
  Context(ir::Shader& shader, const Module& source, const ProgramInput& input, const StageInput& stage_input);

  void spend(uint64_t steps);

  const Type& type(Id id) const;
  const Type& type_of(Id value) const;
  Type& define_type(Id id, Type type);

  // The span lasts until the next definition.
  Values leaves(Id id);
  // Of a scalar, vector or matrix of such scalars.
  Components floats(Id id) { return numbers(id, Kind::Float); }
  Components integers(Id id) { return numbers(id, Kind::Int); }
  Components booleans(Id id) { return numbers(id, Kind::Bool); }
  Components numbers(Id id, Kind scalar);
  Components numbers(Id id) { return numbers(id, type_of(id).scalar); }
  // An integer scalar in 32 bits.
  Value word(Id id) { return resize(integers(id)[0], ir::b32); }
  uint64_t constant(Id id);
  Pointer pointer(Id id);
  bool is_pointer(Id id) const { return object(id).form == Form::Pointer; }

  // These define the result of an instruction that has a type in word 1 and an id in word 2.
  void define(Instruction in, Values values);
  void define(Instruction in, const Components& values) { define(in, Values(values)); }
  void define(Instruction in, Value value) { define(in, Values(&value, 1)); }
  void define(Instruction in, const Pointer& pointer);
  void define_copy(Instruction in, Id source);
  // Makes any use of the id unsupported, for this reason.
  void refuse(Id id, std::string reason);

  // Leaves of variables are numbered through the whole shader. Returns the first of `count` new ones.
  uint32_t add_local_leaves(uint32_t count);

  const Module& module;
  const ProgramInput& program;
  const StageInput& stage;
  ShaderInfo& info;
  std::vector<SetPlaces> sets;
  Interface interface;
  std::vector<uint32_t> leaf_variables;  // the IR's variable for each leaf in Space::Registers that has been used
  uint32_t subgroup_size = 0;            // what the shader is told, which may be more than its waves have lanes
  bool has_derivatives = false;
  bool has_square_quads = false;        // in a compute shader, four lanes are two invocations by two
  std::array<uint32_t, 3> fast_math{};  // the FP Fast Math Mode of undecorated floats of 16, 32 and 64 bits
  bool indexes_by_lane = false;         // any index of a descriptor may differ between lanes, decorated or not
  bool pointers_cross_buffers = false;

 private:
  enum class Form : uint8_t { None, Type, Data, Pointer, Refused };
  struct Object {
    const Type* type = nullptr;
    uint32_t index = 0;  // in types_, leaves_, pointers_ or refusals_
    Form form = Form::None;
  };

  const Object& object(Id id) const { return objects_[module.index_of(id)]; }
  [[noreturn]] void misused(const Object& found, const char* what) const;
  void check_leaves(const Type& type, Values values);

  std::vector<Object> objects_;
  std::deque<Type> types_;
  std::vector<Value> leaves_;
  std::deque<Pointer> pointers_;
  std::vector<std::string> refusals_;
  Components pointer_as_leaves_;
  uint64_t steps_ = 0;
};

// Sets info.target and subgroup_size, once the size of the workgroup is known.
void choose_wave_size(Context& c, bool has_workgroup);

// Each of these translates the instructions of its kind, and returns false for any other.
bool translate_arithmetic(Context& c, Instruction in);
bool translate_composite(Context& c, Instruction in);
bool translate_matrix(Context& c, Instruction in);
bool translate_memory(Context& c, Instruction in);
bool translate_synchronisation(Context& c, Instruction in);
bool translate_image(Context& c, Instruction in);
bool translate_subgroup(Context& c, Instruction in);
bool translate_primitive(Context& c, Instruction in);
bool translate_constant(Context& c, Instruction in);
void translate_extended(Context& c, Instruction in);
// Any instruction but control flow, phis and calls. Throws Unsupported for one that it does not know.
void translate_instruction(Context& c, Instruction in);

// Throws CompileError if the module lacks it.
const EntryPoint& find_entry_point(const Module& module, const StageInput& stage);

// The entry point's body, with all that it calls inlined.
void translate_body(Context& c, Id function);

}  // namespace fossilstat::builtin::spirv
