#include "compiler/builtin/program.h"

#include <algorithm>
#include <ctime>

#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/passes.h"
#include "compiler/builtin/unit.h"
#include "compiler/rdna/isa/encoding.h"
#include "compiler/spirv_listing.h"
#include "core/error.h"

namespace fossilstat::builtin {
namespace {

uint64_t now_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

bool is_listed(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::count(names, name) != 0;
}

std::string text_of(const Unit& unit) {
  if (unit.form == Unit::Form::Binary) return isa::disassemble(unit.binary.code, unit.machine.info.target.wave_size);
  return unit.form == Unit::Form::Machine ? mir::to_text(unit.machine) : ir::print(unit.shader);
}

void validate_after(const Pass& pass, const Unit& unit) {
  try {
    if (unit.form == Unit::Form::Machine) backend::validate(unit.machine);
    if (unit.form < Unit::Form::Machine) ir::validate(unit.shader, unit.form == Unit::Form::Ssa);
  } catch (const CompileError& error) {
    throw CompileError("after the pass {}: {}", pass.name, error.what());
  }
}

void run_pass(const Pass& pass, Unit& unit, const CompileOptions& options) {
  const uint64_t start = options.on_time ? now_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
  pass.run(unit);
  if (options.on_time) options.on_time(pass.name, now_ns(CLOCK_THREAD_CPUTIME_ID) - start);
}

// Called when every stage is through the pass, since linking changes a stage in the next one's turn.
void inspect_after(const Pass& pass, const Unit& unit, const CompileOptions& options) {
  if (options.on_dump && (is_listed(options.dump_after, pass.name) || is_listed(options.dump_after, "all"))) {
    options.on_dump(unit.input.stage, pass.name, text_of(unit));
  }
  if (options.validate) validate_after(pass, unit);
}

// A disabled pass has a listing too, so that it is the first to differ from a run in which it did something.
void keep_listing(const Unit& unit, const std::string& name, Listings& listings) {
  if (listings.empty()) listings.push_back({spirv_listing, disassemble_spirv(unit.input.spirv)});
  if (unit.form != Unit::Form::Binary) listings.push_back({name, text_of(unit)});
}

// Until two stages are merged, each of their listings shows one after the other.
void prefix_listings(const Listings& first, Listings& second) {
  for (size_t i = 0; i < first.size(); ++i) second[i].text.insert(0, first[i].text + '\n');
}

bool may_follow(Stage earlier, Stage stage) {
  switch (stage) {
    case Stage::Control: return earlier == Stage::Vertex;
    case Stage::Evaluation: return earlier == Stage::Control;
    case Stage::Geometry: return earlier == Stage::Vertex || earlier == Stage::Evaluation;
    case Stage::Mesh: return earlier == Stage::Task;
    case Stage::Fragment: return earlier < Stage::Fragment && earlier != Stage::Control && earlier != Stage::Task;
    default: return false;
  }
}

std::vector<Unit> make_units(const ProgramInput& input, const CompileOptions& options) {
  std::vector<Unit> units;
  units.reserve(input.stages.size());
  for (const StageInput& stage : input.stages) {
    Unit* const previous = units.empty() ? nullptr : &units.back();
    if (previous != nullptr && !may_follow(previous->input.stage, stage.stage))
      throw CompileError("a {} stage cannot follow a {} stage", name_of(stage.stage), name_of(previous->input.stage));
    units.push_back({input, stage, options.sgpr_limit, options.vgpr_limit, previous});
    if (previous != nullptr) previous->next = &units.back();
  }
  return units;
}

std::string executable_name(const Unit& unit) {
  const bool has_two = unit.previous != nullptr && unit.previous->is_absorbed;
  return (has_two ? executable_name(*unit.previous) + " + " : "") + std::string(name_of(unit.input.stage));
}

CompiledShader take_result(Unit& unit, Listings listings, bool keep_assembly) {
  backend::Binary& binary = unit.binary;
  const unsigned wave_size = unit.machine.info.target.wave_size;
  ShaderStats stats{executable_name(unit), wave_size, std::move(binary.statistics), std::move(listings)};
  if (keep_assembly) stats.listings.push_back({assembly_listing, isa::disassemble(binary.code, wave_size)});
  return {std::move(unit.machine.info), std::move(binary.code), binary.vgpr_count, binary.scratch_bytes_per_lane,
          std::move(stats)};
}

}  // namespace

void check_options(const CompileOptions& options) {
  check_disabled_passes(options.disabled_passes);
  for (const std::string& name : options.dump_after) {
    if (name != "all") check_pass_name(name);
  }
}

std::vector<CompiledShader> compile_program(const ProgramInput& input, const CompileOptions& options) {
  check_options(options);
  std::vector<Unit> units = make_units(input, options);
  std::vector<uint64_t> durations(units.size());
  std::vector<Listings> listings(units.size());
  const std::vector<std::string> names = options.keep_passes ? pass_listing_names() : std::vector<std::string>();
  for (const Pass& pass : all_passes()) {
    const bool is_enabled = !is_listed(options.disabled_passes, pass.name);
    for (size_t i = units.size(); is_enabled && i-- > 0;) {
      const uint64_t start = now_ns(CLOCK_MONOTONIC);
      if (!units[i].is_absorbed) run_pass(pass, units[i], options);
      durations[i] += now_ns(CLOCK_MONOTONIC) - start;
    }
    for (size_t i = 0; i < units.size(); ++i) {
      if (units[i].is_absorbed) continue;
      if (is_enabled) inspect_after(pass, units[i], options);
      if (options.keep_passes) keep_listing(units[i], names[&pass - all_passes().data()], listings[i]);
    }
  }
  size_t patch_layout = 0;
  for (const Unit& unit : units) {
    const std::hash<lower::Slots> hash;
    if (unit.input.stage == Stage::Evaluation) patch_layout = hash(unit.reads.vertex) + 3 * hash(unit.reads.primitive);
  }
  std::vector<CompiledShader> shaders;
  for (size_t i = 0; i < units.size(); ++i) {
    if (units[i].is_absorbed) {
      prefix_listings(listings[i], listings[i + 1]);
      durations[i + 1] += durations[i];
      continue;
    }
    shaders.push_back(take_result(units[i], std::move(listings[i]), options.keep_assembly));
    shaders.back().stats.duration_ns = durations[i];
    shaders.back().patch_layout = patch_layout;
  }
  return shaders;
}

}  // namespace fossilstat::builtin
