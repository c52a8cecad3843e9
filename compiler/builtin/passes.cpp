#include "compiler/builtin/passes.h"

#include <algorithm>
#include <map>

#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/opt.h"
#include "compiler/builtin/select/select.h"
#include "compiler/builtin/spirv/translate.h"
#include "compiler/builtin/unit.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin {
namespace {

void run_translate(Unit& unit) { unit.shader = spirv::translate(unit.program, unit.input); }

void run_ssa(Unit& unit) {
  ir::build_ssa(unit.shader);
  unit.form = Unit::Form::Ssa;
}

void run_colours(Unit& unit) {
  if (unit.input.stage == Stage::Fragment) lower::export_fragment_outputs(unit.shader, unit.program);
}

bool is_linked_fragment(const Unit& unit) {
  return unit.input.stage == Stage::Fragment && unit.previous != nullptr && unit.program.link_stages;
}

void run_move(Unit& unit) {
  if (!is_linked_fragment(unit)) return;
  std::vector<const ir::Shader*> earlier;
  for (const Unit* each = unit.previous->previous; each != nullptr; each = each->previous)
    earlier.insert(earlier.begin(), &each->shader);
  lower::move_varyings(unit.previous->shader, unit.shader, earlier);
}

void run_link(Unit& unit) {
  if (absorbs_previous(unit.input.stage) && unit.previous != nullptr)
    lower::forward_constants(unit.previous->shader, unit.shader);
  if (!is_linked_fragment(unit)) return;
  lower::link_varyings(unit.previous->shader, unit.shader);
  unit.has_parameters = unit.previous->has_parameters = true;
}

// A stage that the program lacks may read anything, and is taken to do nothing.
lower::ByRate<lower::Slots> read_by_next(const Unit& unit) {
  if (unit.next != nullptr) return unit.next->reads;
  const lower::SlotUses stores = lower::find_slot_uses(unit.shader, ir::Op::StoreVarying);
  return {stores.vertex.all, stores.primitive.all};
}

ir::Shader no_shader(const Unit& beside) { return {{.stage = Stage::Vertex, .target = beside.shader.info.target}}; }

void choose_parameters(Unit& unit) {
  if (!unit.has_parameters) lower::list_varyings(unit.shader, unit.program);
}

// Of a vertex or an evaluation shader.
void send_vertex(Unit& unit) {
  if (unit.next != nullptr && absorbs_previous(unit.next->input.stage))
    return lower::drop_outputs(unit.shader, {&unit.next->reads.vertex, 1});
  choose_parameters(unit);
  lower::export_outputs(unit.shader, unit.program);
}

void run_interface(Unit& unit) {
  ir::Shader& shader = unit.shader;
  switch (unit.input.stage) {
    case Stage::Vertex: send_vertex(unit); return lower::fetch_attributes(shader, unit.program);
    case Stage::Control: lower::drop_control_outputs(shader, read_by_next(unit)); break;
    case Stage::Evaluation:
      send_vertex(unit);
      unit.reads = unit.previous != nullptr ? lower::read_patches(shader, unit.previous->shader)
                                            : lower::read_patches(shader, no_shader(unit));
      return;
    case Stage::Geometry:
      choose_parameters(unit);
      lower::drop_geometry_outputs(shader, unit.program);
      break;
    case Stage::Mesh: choose_parameters(unit); return lower::lower_mesh(shader, unit.program);
    case Stage::Fragment: choose_parameters(unit); return lower::interpolate_inputs(shader);
    case Stage::Task:
    case Stage::Compute: return;
  }
  unit.reads.vertex = lower::find_slot_uses(shader, ir::Op::LoadVarying).vertex.all;
}

void run_merge(Unit& unit) {
  if (!absorbs_previous(unit.input.stage)) return;
  const ir::Shader first = unit.previous != nullptr ? std::move(unit.previous->shader) : no_shader(unit);
  if (unit.input.stage == Stage::Control) {
    lower::merge_hull(first, unit.shader, read_by_next(unit), unit.program);
  } else {
    lower::merge_geometry(first, unit.shader, unit.program);
  }
  if (unit.previous != nullptr) unit.previous->is_absorbed = true;
}

void run_select(Unit& unit) {
  unit.machine = select_instructions(unit.shader);
  unit.machine.usage.sgpr_limit = unit.sgpr_limit;
  unit.machine.usage.vgpr_limit = unit.vgpr_limit;
  unit.shader = {};
  unit.form = Unit::Form::Machine;
}

void run_assemble(Unit& unit) {
  unit.binary = backend::assemble(unit.machine);
  unit.form = Unit::Form::Binary;
}

std::function<void(Unit&)> on_unit(void (*run)(ir::Shader&)) {
  return [run](Unit& unit) { run(unit.shader); };
}

std::function<void(Unit&)> on_unit(void (*run)(mir::Program&)) {
  return [run](Unit& unit) { run(unit.machine); };
}

std::vector<Pass> list_passes() {
  std::vector<Pass> table;
  const auto add_all = [&](const auto& passes) {
    for (const auto& pass : passes) table.push_back({pass.name, pass.summary, pass.optional, on_unit(pass.run)});
  };
  table.push_back({"translate", "read SPIR-V: specialize, inline and split into scalars", false, run_translate});
  table.push_back({"ssa", "turn variables into phis", false, run_ssa});
  add_all(opt::early_passes());
  table.push_back(
      {"locals", "put indexed variables in registers, tables or scratch memory", false, on_unit(lower::lower_locals)});

  table.push_back({"colours", "export a fragment's outputs in the attachments' formats", false, run_colours});
  table.push_back({"move-varyings", "compute for each vertex what need not be for each fragment", true, run_move});
  table.push_back({"link-varyings", "drop unused, constant and repeated varyings, and pack the rest", true, run_link});
  table.push_back({"interface", "fetch attributes, and export and interpolate varyings", false, run_interface});
  table.push_back({"merge-stages", "join a control or a geometry shader with the stage before it", false, run_merge});
  table.push_back({"descriptors", "bring descriptors with vector indices into scalar registers", false,
                   on_unit(lower::lower_descriptor_indices)});
  table.push_back(
      {"push-constants", "take push constants from user SGPRs", true, on_unit(lower::inline_push_constants)});
  add_all(opt::passes());
  table.push_back({"select", "choose machine instructions, scalar where values are uniform", false, run_select});
  add_all(combine::passes());
  add_all(backend::passes());
  table.push_back({"assemble", "encode the instructions and count the statistics", false, run_assemble});
  return table;
}

}  // namespace

std::span<const Pass> all_passes() {
  static const std::vector<Pass> table = list_passes();
  return table;
}

std::vector<std::string> pass_names(bool only_optional) {
  std::vector<std::string> names;
  for (const Pass& pass : all_passes())
    if ((pass.optional || !only_optional) && std::ranges::count(names, pass.name) == 0) names.emplace_back(pass.name);
  return names;
}

std::vector<std::string> pass_listing_names() {
  std::vector<std::string> names;
  std::map<std::string_view, int> runs;
  for (const Pass& pass : all_passes()) {
    const int run = ++runs[pass.name];
    names.push_back(run == 1 ? std::string(pass.name) : fmt::format("{}-{}", pass.name, run));
  }
  return names;
}

void check_pass_name(std::string_view name) {
  if (std::ranges::count(all_passes(), name, &Pass::name) != 0) return;
  const std::string hint = suggestion(name, pass_names());
  throw Error("there is no pass '{}'{}", printable(name), hint.empty() ? "; 'fossilstat passes' lists them" : hint);
}

void check_disabled_passes(std::span<const std::string> names) {
  for (const std::string& name : names) {
    check_pass_name(name);
    if (!std::ranges::find(all_passes(), name, &Pass::name)->optional) {
      throw Error("the pass '{}' cannot be disabled, since no code can be made without it", name);
    }
  }
}

}  // namespace fossilstat::builtin
