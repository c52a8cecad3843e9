#include <algorithm>

#include "ci/execution/execution.h"
#include "ci/patches/revisions.h"
#include "cli/command.h"
#include "cli/corpus/named_pipeline.h"
#include "cli/reports/sides.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/again.h"
#include "replay/execute/code_pair.h"
#include "replay/machine.h"
#include "replay/pool.h"
#include "replay/progress.h"
#include "replay/triage/pipeline_name.h"
#include "replay/triage/reduce/reduction.h"
#include "report/escape.h"
#include "report/ranking.h"

namespace fossilstat::cli {
namespace {

// What a reduction starts from, and what it must keep.
struct Hunt {
  std::string bundle;
  std::vector<std::string> corpus;  // which it came from
  reducing::Symptom symptom;
  std::function<std::string(const std::string& archive)> describe;  // the symptom, as this archive has it
};

Hunt hunt_in(const RunInfo& run, const StoredPipeline& pipeline) {
  Hunt hunt{plan_of(run, {&pipeline, 1}).bundle(0), run.corpus};
  if (!hunt.bundle.starts_with(archive_magic))
    throw Error("reduce shrinks SPIR-V, and {} is not a Vulkan capture", pipeline.key.archive);
  return hunt;
}

// A candidate that hangs costs the whole limit, and so does each step towards a smaller hang.
ReplayLimits limits_for(const Arguments& arguments, const Outcome& stored) {
  constexpr double for_hang = 2, for_others = 30;
  const double seconds = stored.status == Status::TimedOut ? for_hang : for_others;
  return settled({.jobs = 1, .timeout_seconds = arguments.real("timeout", 0.01, 1e6).value_or(seconds)});
}

std::string outcome_text(const Outcome& outcome) {
  return fmt::format("{}{}{}", name_of(outcome.status), outcome.reason.empty() ? "" : ": ", outcome.reason);
}

Hunt hunt_fault(const Arguments& arguments, const Store& store) {
  const RunInfo run = store.get(ci::run_named_by(store.path(), arguments.operands()[0]));
  const StoredPipeline pipeline = find_pipeline(store, run, arguments.operands()[1]);
  const std::string name = pipeline_name(pipeline.key);
  if (!is_compiler_fault(pipeline.outcome.status)) {
    throw Error(
        "{} did not crash, hang or fail in '{}' ({}); to keep a regression, give BEFORE AFTER SHADER --stat STAT", name,
        run.name, outcome_text(pipeline.outcome));
  }
  Hunt hunt = hunt_in(run, pipeline);
  ci::bring_within_reach(run);
  const auto worker = std::make_shared<KeptWorker>(launch_as_then(run, {}), limits_for(arguments, pipeline.outcome));
  // The reason for being stopped names the limit, which may be another now.
  const Outcome now = worker->compile(hunt.bundle);
  const bool was_stopped = now.status == Status::TimedOut || pipeline.outcome.reason.starts_with("killed ");
  if (now.status != pipeline.outcome.status || !(was_stopped || now.reason.starts_with(pipeline.outcome.reason))) {
    throw Error("{} does not go wrong in the same way when it is compiled alone\n  in the run, {}\n  now, {}", name,
                outcome_text(pipeline.outcome), outcome_text(now));
  }
  hunt.symptom = [=](const std::string& archive) {
    const Outcome outcome = worker->compile(archive);
    return outcome.status == now.status && outcome.reason == now.reason;
  };
  hunt.describe = [=](const std::string& archive) { return outcome_text(worker->compile(archive)); };
  return hunt;
}

// What both compilers made of an archive.
struct Compiled {
  Both<Outcome> outcomes;
  Comparison comparison;
  Shader shader;  // whose rows are its places in the outcomes
};

// Compiles an archive on both sides, and finds one shader in the results as a report would.
struct ShaderProbe {
  Both<RunInfo> runs;
  Both<std::shared_ptr<KeptWorker>> workers;
  Catalogue catalogue;
  std::string stage;
  uint32_t ordinal = 0;

  std::optional<Compiled> compile(const std::string& archive) const {
    Both<Outcome> outcomes;
    Both<SharedRun> tables;
    for (const Side side : both_sides) {
      outcomes[side] = workers[side]->compile(archive);
      if (outcomes[side].shaders.empty()) return std::nullopt;
      auto table = std::make_shared<RunTable>(RunTable{.info = runs[side]});
      table->add("candidate.foz", 1, PipelineType::Graphics, outcomes[side]);
      tables[side] = std::move(table);
    }
    Comparison comparison = compare(tables.before, tables.after, catalogue);
    for (const Shader shader : comparison.shaders) {
      if (comparison.stages[shader.stage] == stage && shader.ordinal == ordinal)
        return Compiled{std::move(outcomes), std::move(comparison), shader};
    }
    return std::nullopt;
  }

  std::optional<Change> measure(const std::string& archive, const std::string& statistic) const {
    const std::optional<Compiled> compiled = compile(archive);
    const std::optional<size_t> index = compiled ? compiled->comparison.find_statistic(statistic) : std::nullopt;
    return index ? compiled->comparison.statistics[*index].change(compiled->shader) : std::nullopt;
  }
};

// Starts both compilers, and begins `hunt` with the shader's pipeline.
ShaderProbe probe_of(const Arguments& arguments, const Store& store, const Comparison& comparison, const Shader& shader,
                     Detail detail, Hunt& hunt) {
  ShaderProbe probe{
      .catalogue = read_catalogue(arguments), .stage = comparison.stages[shader.stage], .ordinal = shader.ordinal};
  for (const Side side : both_sides) {
    const RunInfo& run = probe.runs[side] = comparison.runs[side]->info;
    if (run.origin != RunOrigin::Replay) throw Error("'{}' came from a file, so it has no compiler", run.name);
    const StoredPipeline stored =
        stored_pipeline(store, run, {comparison.archive_path(shader.archive, side), shader.hash});
    if (side == Side::After) hunt = hunt_in(run, stored);
    ci::bring_within_reach(run);
    probe.workers[side] =
        std::make_shared<KeptWorker>(launch_as_then(run, {.detail = detail}), limits_for(arguments, stored.outcome));
  }
  return probe;
}

// Of the shaders that the name stands for, one that is hurt, or else one that is helped.
const Shader& changed_shader(const Comparison& comparison, const Compared& statistic, const std::string& name) {
  const std::vector<const Shader*> shaders = named_shaders(comparison, name);
  for (const bool must_be_worse : {true, false}) {
    for (const Shader* shader : shaders) {
      const bool in_both = shader->row.before != absent_row && shader->row.after != absent_row;
      const std::optional<Change> change = in_both ? statistic.change(*shader) : std::nullopt;
      if (change && (must_be_worse ? statistic.is_worse(*change) : change->changed())) return *shader;
    }
  }
  throw Error("{} of {} did not change between the two runs", statistic.info.name, name);
}

Hunt hunt_change(const Arguments& arguments, const Store& store) {
  const Comparison comparison = std::move(compare_sides(arguments, std::span(arguments.operands()).first(2))[0]);
  const Compared& statistic = comparison.statistic(*arguments.text("stat"));
  const Shader& shader = changed_shader(comparison, statistic, arguments.operands()[2]);
  const std::string typed = *arguments.text("stat");
  Hunt hunt;
  const ShaderProbe probe = probe_of(arguments, store, comparison, shader, Detail::Statistics, hunt);

  const Change stored = *statistic.change(shader);
  hunt.symptom = [probe, typed, rose = stored.after > stored.before](const std::string& archive) {
    const std::optional<Change> change = probe.measure(archive, typed);
    return change && change->changed() && (change->after > change->before) == rose;
  };
  if (!hunt.symptom(hunt.bundle))
    throw Error("compiled again, {} does not show that change in {}", comparison.name(shader), statistic.info.name);
  hunt.describe = [probe, typed, name = statistic.info.name](const std::string& archive) {
    const std::optional<Change> change = probe.measure(archive, typed);
    return change ? fmt::format("{} of {}: {} -> {}", name, probe.stage, change->before.text(), change->after.text())
                  : "it no longer compiles";
  };
  return hunt;
}

// Asks the emulator about an archive's shader, as `execute` would.
struct VerdictProbe {
  ShaderProbe shader;
  std::shared_ptr<KeptWorker> judge;

  CodeVerdict judge_archive(const std::string& archive) const {
    const std::optional<Compiled> compiled = shader.compile(archive);
    if (!compiled) return no_verdict("it no longer compiles");
    const std::string& before = compiled->outcomes.before.shaders[compiled->shader.row.before].code;
    const std::string& after = compiled->outcomes.after.shaders[compiled->shader.row.after].code;
    if (before.empty() || after.empty()) return no_verdict("a compiler gives no code for it");
    if (before == after) return {Finding::Same};
    return verdict_in(
        judge->compile(code_pair_message(before, after, kinship_of(shader.runs.before, shader.runs.after))));
  }
};

Hunt hunt_alarm(const Arguments& arguments, const Store& store) {
  const Comparison comparison = std::move(compare_sides(arguments, std::span(arguments.operands()).first(2))[0]);
  for (const Side side : both_sides) {
    if (!can_be_executed(comparison.runs[side]->info))
      throw Error("the code of '{}' cannot be executed; to keep a regression, add --stat STAT",
                  comparison.runs[side]->info.name);
  }
  std::string found;
  for (const Shader* shader : named_shaders(comparison, arguments.operands()[2])) {
    if (!ci::has_new_code(comparison, *shader)) continue;
    Hunt hunt;
    const VerdictProbe probe{probe_of(arguments, store, comparison, *shader, Detail::Code, hunt),
                             std::make_shared<KeptWorker>(launch_judges(), limits_for(arguments, {}))};
    const CodeVerdict start = probe.judge_archive(hunt.bundle);
    if (!is_alarm(start.finding)) {
      found += fmt::format("\n  {}: {}{}{}", comparison.name(*shader), name_of(start.finding),
                           start.reason.empty() ? "" : ", as ", start.reason);
      continue;
    }
    hunt.symptom = [=](const std::string& archive) {
      const CodeVerdict verdict = probe.judge_archive(archive);
      return verdict.finding == start.finding && verdict.reason == start.reason;
    };
    hunt.describe = [=](const std::string& archive) {
      const CodeVerdict verdict = probe.judge_archive(archive);
      return fmt::format("{}\n{}", alarm_headline({probe.shader.stage, verdict}), trim(verdict.detail));
    };
    return hunt;
  }
  throw Error("{} neither differs nor is unsafe; to keep a regression, add --stat STAT{}", arguments.operands()[2],
              found.empty() ? "\n  its code did not change" : found);
}

int reduce_main(const Arguments& arguments) {
  const Path output = corpus_output(arguments);
  const bool has_two_runs = arguments.operands().size() == 3;
  if (!has_two_runs && arguments.has("stat"))
    throw Error("give RUN SHADER to keep a crash, or BEFORE AFTER SHADER --stat STAT to keep a regression");
  reducing::expect_spirv_tools();
  const Store store(database_path(arguments), Store::Access::Read);
  const Hunt hunt = (!has_two_runs ? hunt_fault : arguments.has("stat") ? hunt_change : hunt_alarm)(arguments, store);
  refuse_overwriting_corpus(output, hunt.corpus);

  const reducing::Bundle original(hunt.bundle);
  write_file(output, original.bytes());
  reducing::Reduction reduction(original, hunt.symptom);
  if (reduction.has_invalid_module())
    print_warning("spirv-val rejects a module as it was captured, so its smaller forms may be invalid too");
  const auto save = [&] {
    write_file(output, reduction.best().bytes());
    const size_t from = original.spirv_bytes(), to = reduction.best().spirv_bytes();
    print_result(fmt::format("Wrote {}: {} -> {} bytes of SPIR-V ({:.1f}%), after {}\n", printable(output.native()),
                             from, to, 100.0 * static_cast<double>(to) / static_cast<double>(std::max<size_t>(from, 1)),
                             counted(reduction.tests(), "test")));
  };

  const InterruptGuard guard;
  try {
    StatusLine progress;
    reduction.run([&](std::string_view step) {
      progress.show(fmt::format("{} bytes of SPIR-V after {}; trying {}", reduction.best().spirv_bytes(),
                                counted(reduction.tests(), "test"), step));
    });
  } catch (const Error&) {
    save();
    throw;
  }
  save();
  print_result(printable_lines(hunt.describe(reduction.best().bytes())) + "\n");
  return exit_done;
}

}  // namespace

Subcommand reduce_command() {
  const std::vector<Option> own = {
      {"output,o", Takes::One, "FILE", "the archive to write"},
      {"stat", Takes::One, "STAT", "with two runs: the statistic whose change must remain"},
      {"timeout", Takes::One, "SECONDS", "for each try (default: 2 for a hang, and otherwise 30)"},
  };
  return {.name = "reduce",
          .operands = "[BEFORE] RUN SHADER",
          .least_operands = 2,
          .most_operands = 3,
          .summary = "Shrink a pipeline while its crash, miscompile or regression remains, for a bug report",
          .description =
              "SHADER is a name as reports print it, or the start of a pipeline's hash. With two runs and no --stat,\n"
              "it keeps the alarm that 'execute' raises. Ctrl-C keeps the smallest so far.\n"
              "It needs spirv-val, spirv-opt and spirv-reduce.",
          .options = own + side_options(),
          .examples = {"fossilstat reduce after apps/blender/04abc4daaa217f04 -o crash.foz",
                       "fossilstat reduce before after apps/blender/04abc4daaa217f04/fs -o wrong.foz",
                       "fossilstat reduce before after apps/blender/04abc4daaa217f04/fs --stat VGPRs -o worse.foz"},
          .run = reduce_main};
}

}  // namespace fossilstat::cli
