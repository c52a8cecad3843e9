// What the gate finds with no policy, for every driver, and how a policy changes that.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "ci/gate/gate.h"
#include "ci/gate/gate_output.h"
#include "ci/patches/symptom.h"
#include "core/tests/support.h"
#include "core/text.h"
#include "db/tables/tables.h"

namespace fossilstat::ci {
namespace {

using Values = std::map<std::string, double>;  // by reported name

struct Executable {
  std::string name = "compute";
  Values values;
};

using Executables = std::vector<Executable>;

const Values radv_values = {{"Instructions", 800}, {"Latency", 9000},   {"Subgroups per SIMD", 16},
                            {"Spilled VGPRs", 0},  {"Scratch size", 0}, {"VGPRs", 24}};

Values radv_with(Values changes) {
  changes.insert(radv_values.begin(), radv_values.end());
  return changes;
}

class DefaultGate : public testing::Test {
 protected:
  static void add_pipeline(RunTable& run, const std::string& archive, const Executables& executables) {
    Outcome outcome{.status = Status::Compiled};
    for (const Executable& executable : executables) {
      ShaderStats& shader = outcome.shaders.emplace_back(ShaderStats{executable.name, 32});
      for (const auto& [name, value] : executable.values) shader.statistics.push_back({name, value});
    }
    run.add(archive, run.pipelines.size() + 1, PipelineType::Graphics, outcome);
  }

  // The application `small` has the one pipeline, and `large` has `others` of one shader with `usual`.
  static SharedRun run_with(const Executables& pipeline, size_t others = 0, const Values& usual = radv_values) {
    auto run = std::make_shared<RunTable>();
    add_pipeline(*run, "small.foz", pipeline);
    for (size_t i = 0; i < others; ++i) add_pipeline(*run, "large.foz", {{.values = usual}});
    return run;
  }

  SharedRun log_with(const std::string& line) const {
    const Path path = folder_ / "a.log";
    write_file(path, "s/a.shader_test - " + line + "\n");
    return std::make_shared<RunTable>(read_tables({&path, 1}, catalogue_).table);
  }

  Judgement judged(const SharedRun& before, const SharedRun& after, const std::string& policy = "") const {
    write_file(folder_ / "policy.toml", policy);
    return judge(compare(before, after, catalogue_), read_policy(folder_ / "policy.toml"), catalogue_);
  }

  std::string failures(const SharedRun& before, const SharedRun& after, const std::string& policy = "") const {
    std::vector<std::string> names;
    for (const Check& check : judged(before, after, policy).checks) {
      if (check.result == Check::Result::Failed) names.push_back(check.group + " " + check.name);
    }
    return join(names, ", ");
  }

  TemporaryFolder folder_;
  Catalogue catalogue_ = Catalogue::load();
};

TEST_F(DefaultGate, JudgesEachRoleOfEveryDriverAndOfZinkOnIt) {
  std::map<std::string, std::vector<StatisticInfo>> drivers;
  for (const StatisticInfo& info : catalogue_.entries()) {
    if (info.driver != "*" && is_summed(info.direction)) drivers[info.driver].push_back(info);
  }
  ASSERT_GE(drivers.size(), 11U);
  for (const auto& [driver, statistics] : drivers) {
    std::set<Role> roles;
    Values usual;
    for (const StatisticInfo& info : statistics) usual[info.reported] = 64;
    const auto as_log = [&](const Values& values) {
      std::vector<std::string> items;
      items.reserve(values.size());
      for (const auto& [name, value] : values) items.push_back(fmt::format("{} {}", value, name));
      return log_with("fragment shader: " + join(items, ", "));
    };
    const Both<SharedRun> unchanged{run_with({{.values = usual}}), as_log(usual)};
    for (const StatisticInfo& info : statistics) {
      SCOPED_TRACE(driver + ": " + info.reported);
      roles.insert(info.role);
      Values worse = usual;
      worse[info.reported] = info.direction == Direction::More ? 32 : 128;
      const SharedRun log = as_log(worse);
      EXPECT_EQ(judged(unchanged.after, log).passed(), info.role == Role::None);
      if (info.role == Role::None) continue;
      EXPECT_EQ(info.direction == Direction::More, info.role == Role::Occupancy);
      EXPECT_TRUE(judged(log, unchanged.after).passed());
      if (driver != log_driver) {
        EXPECT_FALSE(judged(unchanged.before, run_with({{.values = worse}})).passed());
      }
    }
    roles.erase(Role::None);
    // PowerVR estimates neither time nor occupancy.
    EXPECT_EQ(roles.size(), driver == "pvr" ? 2 : all_roles.size()) << driver;
  }
}

TEST_F(DefaultGate, JudgesAndTellsApartEachGlDriversLine) {
  // '<' is a statistic that must fail when it doubles, and '>' one that must when it halves.
  const std::pair<std::string, std::string> lines[] = {
      {"asahi",
       "FS shader: < instrs, < alu, < fscib, < ic, < code size, 3 gprs, 2 uniforms, < scratch, > threads, 1 loops, "
       "<:< spills:fills, 8 preamble inst"},
      {"asahi",
       "MESA_SHADER_FRAGMENT shader: < inst, < alu, < fscib, < ic, < bytes, 3 regs, 2 uniforms, < scratch, > threads, "
       "1 loops, <:< spills:fills"},
      {"asahi", "FS shader: < inst, < bytes, 9 halfregs, > threads, 0 loops, <:< spills:fills"},
      {"intel",
       "FS SIMD8 shader: < inst, 1 loops, < cycles, <:< spills:fills, 6 sends, scheduled with mode lifo, Promoted 2 "
       "constants, compacted 90 to < bytes."},
      {"panfrost-valhall",
       "FS shader: < instrs, < cycles, 0.5 fma, 0.1 cvt, 0 sfu, 0 v, 0 t, 1 ls, < code size, > threads, 0 loops, <:< "
       "spills:fills, < spill cost"},
      {"panfrost-bifrost", "FS shader: < inst, 4 tuples, 2 clauses, < cycles, 1 arith, < quadwords, > threads"},
      {"panfrost-midgard", "FS shader: < inst, < bundles, 4 registers, > threads, < quadwords, <:< spills:fills"},
      {"freedreno", "FRAG shader: < inst, 2 nops, < dwords, 2 half, < stp, < ldp, < sstall, < systall, > waves"},
      {"radeonsi",
       "Shader Stats: SGPRS: 8 Code Size: < Scratch: < Max Waves: > Spilled SGPRs: < Spilled VGPRs: < PrivMem VGPRs: < "
       "(PS, W64)"},
      {"nouveau", "type: 4, local: <, shared: 0, gpr: 8, inst: <, bytes: <"},
      {"r300", "FS shader: < inst, 3 vinst, 1 sinst, 2 temps, < cycles"},
      {"r600", "FS shader: < dw, 3 gprs, < alu_groups, 0 loops, 2 cf, 0 stack"},
      {"v3d", "FS shader: < inst, > threads, 0 loops, 3 uniforms, 4 max-temps, <:< spills:fills, < inst-and-stalls"},
      {"vc4", "FS shader: < inst, > threads, 3 uniforms, 4 max-temps, < estimated-cycles"},
      {"etnaviv", "FRAG shader: < instructions, 2 temps, 4 immediates, 0 loops"},
      {"lima", "FS shader: < inst, 0 loops, <:< spills:fills"},
      {"i915", "FS shader: < inst, 1 tex, 1 tex_indirect, 2 temps, 3 const"},
      {"softpipe", "FS shader: < inst, 0 loops, 2 temps, 3 const, 1 imm"},
      {"radv", "fragment shader: 8 SGPRs, < Spilled VGPRs, < Code size, > Subgroups per SIMD, < Latency"},
      {"nvk", "fragment shader: < Instruction count, > Max warps/SM, < SLM size"},
      {"turnip", "FS shader: > Max Waves Per Core, < Instruction Count, < STP Count, < LDP Count"},
      {"anv", "SIMD8 fragment shader: < Instruction Count, < Cycle Count, > Max dispatch width"},
  };
  const auto log_of = [&](const std::string& line, size_t worse_at = SIZE_MAX) {
    std::string text;
    for (size_t i = 0; i < line.size(); ++i) {
      text += line[i] == '<'   ? (i == worse_at ? "64" : "32")
              : line[i] == '>' ? (i == worse_at ? "16" : "32")
                               : line.substr(i, 1);
    }
    return log_with(text);
  };
  for (const auto& [driver, line] : lines) {
    const SharedRun before = log_of(line);
    EXPECT_EQ(compare(before, before, catalogue_).driver.before, driver);
    for (size_t at = 0; (at = line.find_first_of("<>", at + 1)) != std::string::npos;) {
      EXPECT_NE(failures(before, log_of(line, at)), "") << line.substr(at);
      EXPECT_EQ(failures(log_of(line, at), before), "") << line.substr(at);
    }
  }
  const auto warnings = [&](const std::string& one, const std::string& other) {
    return join(compare(log_of(one), log_of(other), catalogue_).warnings, "\n");
  };
  EXPECT_EQ(warnings(lines[1].second, lines[0].second), "");
  EXPECT_EQ(failures(log_of(lines[1].second), log_of(lines[0].second)), "");
  EXPECT_CONTAINS(warnings(lines[0].second, lines[4].second), "different drivers");
  EXPECT_CONTAINS(warnings(lines[8].second, lines[18].second), "is from zink on radv");
  EXPECT_CONTAINS(warnings(lines[0].second, "FS shader: 3 inst, 4 ticks, 5 slots"), "different drivers");
}

TEST_F(DefaultGate, FindsSpillsAndOneApplicationInACalmTotal) {
  const std::string accept = "[[accept]]\nreason = 'known'\n";
  const struct {
    Values before;
    Values after;
    std::string policy;
    std::string failed;
  } cases[] = {
      {{}, {{"Instructions", 1600}}, "", "application Instrs in small"},
      {{}, {{"Latency", 14000}}, "", "application Latency in small"},
      {{}, {{"Subgroups per SIMD", 8}}, "", "application MaxWaves in small"},
      {{{"Instructions", 60}}, {{"Instructions", 180}}, "", "application Instrs in small"},
      {{}, {{"Instructions", 1100}, {"Subgroups per SIMD", 12}, {"VGPRs", 200}}, "", ""},
      {{{"Instructions", 4}}, {{"Instructions", 12}}, "", ""},
      {{{"Instructions", 9000}}, {{"Instructions", 9900}}, "", ""},
      {{}, {{"Instructions", 1600}}, "[total]\nInstrs = 'off'", ""},
      {{}, {{"Instructions", 1600}}, "[total]\nsize = 'off'", ""},
      {{}, {{"Instructions", 1600}}, "[total]\nsize = 'off'\nInstrs = 0.5", "application Instrs in small"},
      {{}, {{"Instructions", 1600}}, "[total]\nInstrs = 5", ""},
      {{}, {{"Instructions", 1600}}, "[total]\nInstrs = {absolute = 900}", ""},
      {{}, {{"Instructions", 1700}}, "[total]\nInstrs = 5", "application Instrs in small"},
      {{}, {{"Instructions", 1600}}, "[each-application]\nsize = 'off'", ""},
      {{}, {{"Instructions", 1600}}, "[application.small]\nSize = 100", ""},
      {{}, {{"Instructions", 1600}}, accept + "statistic = 'size'\napplication = 'small'", ""},
      {{}, {{"Scratch size", 256}}, "", "spills new"},
      {{}, {{"Scratch size", 256}}, "[total]\nScratch = 'off'", ""},
      {{}, {{"Scratch size", 256}}, "[total]\nScratch = 50", "total Scratch"},
      {{}, {{"Scratch size", 256}}, "[total]\nScratch = {absolute = 256}", ""},
      {{}, {{"Scratch size", 256}, {"Spilled VGPRs", 4}}, "new-spills = 1", ""},
      {{}, {{"Scratch size", 256}, {"Spilled VGPRs", 4}}, "new-spills = 'off'", ""},
      {{}, {{"Scratch size", 256}, {"Spilled VGPRs", 4}}, accept + "check = 'new-spills'", ""},
      {{}, {{"Scratch size", 256}, {"Spilled VGPRs", 4}}, accept + "statistic = 'spilling'", ""},
      {{}, {{"Scratch size", 256}, {"Spilled VGPRs", 4}}, accept + "statistic = 'Scratch'", "spills new"},
      {{}, {{"Spilled VGPRs", 4}}, "[total]\nSpillVGPRs = {absolute = 9}", "spills new"},
      {{}, {{"Spilled VGPRs", 4}}, "new-spills = 0\n[total]\nspilling = 'off'", "spills new"},
      {{{"Spilled VGPRs", 900}}, {{"Spilled VGPRs", 901}}, "", "total SpillVGPRs"},
      {{{"Scratch size", 256}}, {{"Scratch size", 512}}, "new-spills = 'off'", "total Scratch"},
      {{{"Scratch size", 256}}, {{"Scratch size", 512}}, "[total]\nspilling = 100", ""},
      {{{"Scratch size", 256}}, {}, "", ""},
  };
  for (const auto& [before, after, policy, failed] : cases) {
    EXPECT_EQ(
        failures(run_with({{.values = radv_with(before)}}, 300), run_with({{.values = radv_with(after)}}, 300), policy),
        failed)
        << policy << testing::PrintToString(after);
  }
}

TEST_F(DefaultGate, FailsOnALostStageAndListsWhatDriversDoOnPurpose) {
  const auto run_of = [](std::string_view names) {
    Executables executables;
    for (const std::string_view name : split(names, ',')) executables.push_back({std::string(name), radv_values});
    return run_with(executables, 1);
  };
  const std::pair<std::string, std::string> losses[] = {
      {"vertex,fragment", "vertex"},
      {"vertex,SIMD8 fragment,SIMD16 fragment", "vertex"},
      {"Vertex + Geometry Shader,fragment", "vertex,fragment"},
      {"vertex,geometry,fragment", "vertex + geometry"},
      {"vertex,tessellation control,geometry", "vertex + geometry"},
      {"vertex,geometry,geometry copy", "vertex,geometry copy"},
      {"VERT,BVERT,FRAG", "BVERT,FRAG"},
      {"VS (Render),VS (Binning),FS (Render)", "VS (Binning),FS (Render)"},
      {"MESA_SHADER_POSITION,MESA_SHADER_VARYING", "MESA_SHADER_VARYING"},
      {"task,mesh,fragment", "mesh,fragment"},
      {"raygen,miss,closest hit", "raygen,closest hit"},
      {"vertex,tile", "vertex"},
      {"vertex,fragment", "vertex,NGG culling"},
      {"raygen,any hit,intersection", "raygen,any hit"},
  };
  for (const auto& [before, after] : losses) {
    EXPECT_EQ(failures(run_of(before), run_of(after)), "stages lost") << before;
    for (const char* policy : {"lost-stages = 1", "lost-stages = 'off'", "lost-shaders = 'off'", "lost-shaders = 3",
                               "[[accept]]\nreason = 'x'\ncheck = 'lost-stages'\napplication = 'small'"}) {
      EXPECT_EQ(failures(run_of(before), run_of(after), policy), "") << before << policy;
    }
  }
  const std::pair<std::string, std::string> choices[] = {
      {"SIMD8 fragment,SIMD16 fragment,SIMD2x8 fragment", "SIMD16 fragment"},
      {"CS SIMD32", "CS SIMD16"},
      {"VS vec4", "VS SIMD8"},
      {"vertex,geometry,geometry copy,fragment", "vertex + geometry,fragment"},
      {"Vertex + Tessellation Control Shaders", "vertex,tessellation control"},
      {"VS,Binning VS,FS", "VS,FS"},
      {"MESA_SHADER_VERTEX,MESA_SHADER_VERTEX_BIN,MESA_SHADER_COORD", "MESA_SHADER_VERTEX"},
      {"MESA_SHADER_VERTEX", "MESA_SHADER_POSITION,MESA_SHADER_VARYING"},
      {"raygen,miss,miss,any hit,intersection", "raygen,miss,intersection"},
      {"vertex,geometry", "primitive"},
  };
  for (const auto& [before, after] : choices) {
    const Judgement judgement = judged(run_of(before), run_of(after));
    EXPECT_TRUE(judgement.passed()) << gate_text(judgement);
    EXPECT_CONTAINS(gate_text(judgement), "warning  shaders, lost");
    EXPECT_EQ(failures(run_of(before), run_of(after), "lost-shaders = 0"), "shaders lost") << before;
  }
}

TEST_F(DefaultGate, JudgesWhatTookThePlaceOfAShader) {
  const SharedRun apart = run_with({{"vertex", radv_values}, {"geometry", radv_values}}, 1);
  const auto merged = [](const Values& changes) { return run_with({{"vertex + geometry", radv_with(changes)}}, 1); };
  EXPECT_EQ(failures(apart, merged({{"Instructions", 1900}, {"Latency", 18000}})), "");
  EXPECT_EQ(failures(apart, merged({{"Instructions", 2400}})), "replaced Instrs");
  EXPECT_EQ(failures(apart, merged({{"Subgroups per SIMD", 8}})), "replaced MaxWaves");
  EXPECT_EQ(failures(apart, merged({{"Spilled VGPRs", 8}})), "spills new");
  for (const char* policy : {"[replaced]\nsize = 50", "[total]\nInstrs = 'off'", "[total]\nInstrs = 1",
                             "[[accept]]\nreason = 'x'\nstatistic = 'Instrs'"}) {
    EXPECT_EQ(failures(apart, merged({{"Instructions", 2400}}), policy), "") << policy;
  }
  const auto of_width = [](int width, double latency) {
    return run_with({{fmt::format("CS SIMD{}", width), radv_with({{"Latency", latency}})}}, 1);
  };
  EXPECT_EQ(failures(of_width(8, 100), of_width(16, 200)), "");
  EXPECT_EQ(failures(of_width(8, 100), of_width(16, 300)), "replaced Latency");
  EXPECT_EQ(failures(of_width(16, 100), of_width(8, 200)), "replaced Latency");
}

TEST_F(DefaultGate, SpillsMayNotGrowInShadersThatCame) {
  const auto spilling = [](const char* name, double spills) {
    return Executable{name, radv_with({{"Spilled VGPRs", spills}})};
  };
  const auto failed = [&](const Executables& before, const Executables& after) {
    return failures(run_with(before, 1), run_with(after, 1));
  };
  EXPECT_EQ(failed({spilling("vertex", 100), spilling("geometry", 0)}, {spilling("vertex + geometry", 110)}),
            "replaced SpillVGPRs");
  EXPECT_EQ(failed({spilling("FS SIMD16", 0)}, {spilling("FS SIMD16", 0), spilling("FS SIMD32", 9)}), "spills new");
  EXPECT_EQ(failed({spilling("FS SIMD16", 4)}, {spilling("FS SIMD16", 4), spilling("FS SIMD32", 9)}), "");
}

TEST_F(DefaultGate, APipelineThatWasUnsupportedMayNotCrash) {
  const auto run_of = [](Status status) {
    auto run = std::make_shared<RunTable>(*run_with({{.values = radv_values}}));
    run->add("small.foz", 9, PipelineType::Graphics, {status, "why"});
    return run;
  };
  EXPECT_EQ(failures(run_of(Status::Unsupported), run_of(Status::Crashed)), "pipelines lost");
  EXPECT_EQ(failures(run_of(Status::TimedOut), run_of(Status::Crashed)), "");
}

TEST_F(DefaultGate, OneHugeShaderHidesNoOtherApplication) {
  const auto run_of = [](double latency) {
    return run_with({{.values = radv_with({{"Latency", 1e9}})}}, 200, radv_with({{"Latency", latency}}));
  };
  EXPECT_EQ(failures(run_of(900), run_of(1100)), "application Latency in large");
}

TEST_F(DefaultGate, ADroppedWidthMayLowerTheDispatchWidthOfTheRest) {
  const Values wide = {{"Instructions", 90}, {"SENDs", 4}, {"Max dispatch width", 32}};
  const Values narrow = {{"Instructions", 90}, {"SENDs", 4}, {"Max dispatch width", 16}};
  const SharedRun before = run_with({{"vertex", wide}, {"SIMD16 fragment", wide}, {"SIMD32 fragment", wide}});
  EXPECT_EQ(failures(before, run_with({{"vertex", wide}, {"SIMD16 fragment", narrow}})), "");
  EXPECT_EQ(failures(before, run_with({{"vertex", narrow}, {"SIMD16 fragment", narrow}})), "total Max dispatch width");
}

TEST_F(DefaultGate, FailsWhenAStatisticThatItJudgesGoesAway) {
  const auto without = [](const std::string& name) {
    Values values = radv_values;
    values.erase(name);
    return values;
  };
  const SharedRun whole = run_with({{.values = radv_values}}, 20);
  const SharedRun no_column = run_with({{.values = without("Latency")}}, 20, without("Latency"));
  const SharedRun zeros = run_with({{.values = radv_with({{"Latency", 0}})}}, 20, radv_with({{"Latency", 0}}));
  for (const SharedRun& after : {no_column, zeros, run_with({{.values = without("Latency")}}, 20),
                                 run_with({{.values = radv_with({{"Latency", NAN}})}}, 20)}) {
    EXPECT_EQ(failures(whole, after), "statistic Latency");
    EXPECT_EQ(failures(whole, after, "[total]\nLatency = 'off'"), "");
    EXPECT_EQ(failures(whole, after, "[[accept]]\nreason = 'x'\nstatistic = 'time'"), "");
  }
  EXPECT_EQ(failures(no_column, whole), "");
  const SharedRun no_registers = run_with({{.values = without("VGPRs")}}, 20, without("VGPRs"));
  EXPECT_EQ(failures(whole, no_registers), "");
  EXPECT_EQ(failures(whole, no_registers, "[total]\nVGPRs = 1"), "statistic VGPRs");
}

TEST_F(DefaultGate, RefusesRunsWithoutRolesUntilItIsToldThem) {
  const SharedRun before = run_with({{.values = {{"Binary Size", 100}, {"Spill slots", 0}, {"Spills", 0}}}});
  const SharedRun after = run_with({{.values = {{"Binary Size", 300}, {"Spill slots", 0}, {"Spills", 0}}}});
  for (const char* policy : {"", "[total]\nsize = 1", "[total]\n'Binary Size' = 'off'", "[drift]\n'Binary Size' = 1"}) {
    EXPECT_CONTAINS(error_of([&] { judged(before, before, policy); }), "*, Binary Size, size") << policy;
  }
  EXPECT_CONTAINS(error_of([&] { judged(before, run_with({{}})); }), "no shader has a statistic in both runs");
  EXPECT_EQ(failures(before, after, "[total]\n'Binary Size' = 1"), "total Binary Size");
  catalogue_.extend("driver, reported name, role\n*, Binary Size, size\n", "mine.csv");
  EXPECT_EQ(failures(before, after), "total Binary Size");
}

TEST_F(DefaultGate, ABisectionFollowsWhatFailsIt) {
  const auto nvk = [](double cycles, double registers, double spills) {
    return run_with(
        {{.values = {{"Static cycle count", cycles}, {"Number of GPRs", registers}, {"Spills to memory", spills}}}});
  };
  const auto followed = [&](const SharedRun& bad) {
    return find_symptom(compare(nvk(1000, 10, 1), bad, catalogue_), {}, catalogue_)->description();
  };
  EXPECT_CONTAINS(followed(nvk(1100, 40, 2)), "Static cycle count got worse");
  EXPECT_CONTAINS(followed(nvk(1001, 40, 2)), "Spills to memory got worse");
}

}  // namespace
}  // namespace fossilstat::ci
