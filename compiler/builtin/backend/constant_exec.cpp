#include "compiler/builtin/backend/structure.h"

// Marks the ifs and loops that every lane of the wave reaches. The mask is known there, so exec-masks need not keep it
// in SGPRs:
//
//   saved = s_and_saveexec c; ...; exec = saved     ->     exec = c; ...; exec = -1
//
// It is constant propagation of exec down the tree of constructs, and stops at one that splits the wave.
namespace fossilstat::builtin::backend {
namespace {

// Exec is all ones where `nodes` start.
void mark_full_exec(const Nodes& nodes) {
  for (const Node& node : nodes) {
    const Construct* construct = node.construct.get();
    if (construct == nullptr) continue;
    node.instruction->full_exec = true;
    const bool splits_wave =
        node.is(Pseudo::If) ? construct->divergent : construct->divergent_break || construct->divergent_continue;
    if (splits_wave) continue;
    for (const Arm& arm : construct->arms) mark_full_exec(arm.nodes);
  }
}

}  // namespace

// A compute shader has all its lanes for certain if its last wave is full. A merged shader switches them on itself.
void mark_constant_exec(Program& program) {
  const ShaderInfo& info = program.info;
  if (!is_merged(info.stage) &&
      (!is_dispatched(info.stage) || info.workgroup_invocations() % info.target.wave_size != 0))
    return;
  mark_full_exec(read_structure(program).nodes);
}

}  // namespace fossilstat::builtin::backend
