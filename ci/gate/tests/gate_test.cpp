#include "ci/gate/gate.h"

#include <gtest/gtest.h>

#include "ci/gate/gate_output.h"
#include "ci/tests/runs.h"
#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// Before, there are two plain pipelines in `game` and two in `apps/tool`. `third` takes the place of the first of
// those.
Judgement judge_change(const std::string& policy, MadeUpPipeline third, const std::string& archive = "apps/tool.foz") {
  const TemporaryFolder folder;
  write_file(folder / "policy.toml", policy);
  const Catalogue catalogue = Catalogue::load();
  third.archive = archive;
  const SharedRun before = made_up_run("old", {{}, {}, {archive}, {archive}});
  return judge(compare(before, made_up_run("new", {{}, {}, third, {archive}}), catalogue),
               read_policy(folder / "policy.toml"), catalogue);
}

std::string checks_with(const Judgement& judgement, Check::Result result) {
  std::vector<std::string> names;
  for (const Check& check : judgement.checks) {
    if (check.result == result) names.push_back(check.group + " " + check.name);
  }
  return join(names, ", ");
}

TEST(Gate, AppliesEachRule) {
  const std::string accept = "[[accept]]\nreason = 'known'\n";
  const std::string instrs_in_both = "total Instrs, application Instrs in apps/tool";
  const struct {
    std::string policy;
    MadeUpPipeline third;
    std::string failed;
    std::string accepted;
  } cases[] = {
      {"", {}, ""},
      {"", {.instrs = 1020}, ""},
      {"", {.instrs = 1021}, "total Instrs"},
      {"", {.instrs = 1}, ""},
      {"", {.waves = 24}, "total MaxWaves"},
      {"", {.waves = 64}, ""},
      {"", {.copies = 900}, ""},
      {"", {.spills = 1}, "spills new"},
      {"", {.status = Status::Crashed}, "pipelines lost"},
      {"", {.status = Status::Unsupported}, "pipelines lost"},
      {"", {.status = Status::Damaged}, "pipelines lost"},
      {"lost-pipelines = 1", {.status = Status::TimedOut}, ""},
      {"new-spills = 'off'", {.spills = 1}, ""},
      {"[total]\ninstrs = 'off'", {.instrs = 9000}, ""},
      {"[total]\nInstructions = '1 %'", {.instrs = 1040}, ""},
      {"[total]\nCopies = 0", {.copies = 101}, "total Copies"},
      {"[total]\nInstrs = 0.1", {.instrs = 1004}, ""},
      {"[each-application]\nInstrs = 0.5", {.instrs = 1011}, "application Instrs in apps/tool"},
      {"[each-application]\nInstrs = 0.5\n[application.apps]\nInstrs = 1", {.instrs = 1011}, ""},
      {"[application.game]\nInstrs = 0", {.instrs = 1011}, ""},
      {"[application.'*/t*']\nInstrs = 0", {.instrs = 1001}, "application Instrs in apps/tool"},
      {"[each-shader]\nCopies = {percent = 10, absolute = 20}", {.copies = 120}, ""},
      {"[each-shader]\nCopies = {percent = 10, absolute = 20}", {.copies = 121}, "shader Copies"},
      {"[each-shader]\nCopies = 1\n[shader.'apps/tool/*3']\nCopies = 'off'", {.copies = 121}, ""},
      {accept + "statistic = 'Instrs'", {.instrs = 2000, .waves = 8}, "total MaxWaves", instrs_in_both},
      {accept + "statistic = 'Instrs'\napplication = 'game'", {.instrs = 2000}, "total Instrs"},
      {accept + "statistic = 'Instrs'\napplication = 'apps/tool'\npercent = 50", {.instrs = 2000}, "", instrs_in_both},
      {accept + "statistic = 'Instrs'\napplication = 'apps/tool'\npercent = 49", {.instrs = 2000}, "total Instrs"},
      {accept + "check = 'new-spills'\nshader = 'apps/tool/0000000000000003/cs'", {.spills = 4}, "", "spills new"},
      {accept + "check = 'new-spills'", {.status = Status::Failed}, "pipelines lost"},
      {accept + "check = 'lost-pipelines'\npipeline = '*/0000000000000003'",
       {.status = Status::Failed},
       "",
       "pipelines lost"},
      {read_file(source_folder() / "ci/templates/policy.toml"), {.instrs = 1011, .latency = 9000}, "total Instrs"},
  };
  for (const auto& [policy, third, failed, accepted] : cases) {
    const Judgement judgement = judge_change(policy, third);
    EXPECT_EQ(checks_with(judgement, Check::Result::Failed), failed) << policy << "\n" << gate_text(judgement);
    EXPECT_EQ(checks_with(judgement, Check::Result::Accepted), accepted) << policy;
    EXPECT_EQ(judgement.passed(), failed.empty());
  }
}

TEST(Gate, FailsOnAMissingPipelineButNotOnANewOne) {
  const Catalogue catalogue = Catalogue::load();
  const SharedRun one = made_up_run("one", {{}});
  const SharedRun two = made_up_run("two", {{}, {}});
  EXPECT_CONTAINS(gate_text(judge(compare(two, one, catalogue), default_policy(), catalogue)),
                  "game/0000000000000002: missing");
  EXPECT_TRUE(judge(compare(one, two, catalogue), default_policy(), catalogue).passed());
}

TEST(Gate, CountsNoShaderAsLostWithItsPipeline) {
  EXPECT_EQ(checks_with(judge_change("lost-shaders = 0", {.status = Status::Crashed}), Check::Result::Failed),
            "pipelines lost");
}

TEST(Gate, IgnoresNothingInAPolicy) {
  const std::pair<std::string, std::string> cases[] = {
      {"[totl]", ":1: unknown key 'totl'; did you mean 'total'?"},
      {"[total]\nInstrz = 1", ":2: unknown statistic 'Instrz'; did you mean 'Instrs'?"},
      {"[total]\nocupancy = 1", "did you mean 'occupancy'?"},
      {"[total]\nHash = 1", "is not summed"},
      {"[total]\nInstrs = -1", "percentage of 0 or more"},
      {"[total]\nInstrs = nan", "percentage of 0 or more"},
      {"[total]\nInstrs = '0,5'", "not '0,5'"},
      {"[total]\nInstrs = 1\ninstrs = 2", "two limits"},
      {"[total]\nInstrs = {precent = 1}", "did you mean 'percent'?"},
      {"[drift]\nrun = 3", "did you mean 'runs'?"},
      {"[application]\nInstrs = 1", "[each-application]"},
      {"[application.gmae]\nInstrs = 1", "did you mean 'game'?"},
      {"[shader.'game/99']\nInstrs = 1", "neither run has a shader"},
      {"[[accept]]\nstatistic = 'Instrs'", "'reason' is needed"},
      {"[[accept]]\nreason = 'x'", "either 'statistic' or 'check'"},
      {"[[accept]]\nreason = 'x'\nstatistic = 'Latncy'", "did you mean 'Latency'?"},
      {"[[accept]]\nreason = 'x'\ncheck = 'new-spill'", "did you mean 'new-spills'?"},
  };
  for (const auto& each : cases) EXPECT_CONTAINS(error_of([&] { judge_change(each.first, {}); }), each.second);
}

TEST(Gate, NamesTheWorstShaderAsTextInEachFormat) {
  const Judgement judgement = judge_change("[each-application]\nInstrs = 1", {.instrs = 1100}, "<b>&|\x1b.foz");
  EXPECT_CONTAINS(gate_text(judgement),
                  "FAIL     total, Instrs: 4000 -> 4100 (+2.50%), limit 0.5%\n"
                  "           <b>&|\\x1b/0000000000000003/cs: 1000 -> 1100 (+10.00%)\n");
  EXPECT_CONTAINS(gate_junit(judgement), R"(failures="2")");
  EXPECT_CONTAINS(gate_junit(judgement), R"(name="Instrs in &lt;b&gt;&amp;|\x1b"><failure )");
  EXPECT_CONTAINS(gate_markdown(judgement), "### Gate failed: 2 of ");
  EXPECT_LACKS(gate_markdown(judgement), "in <b>");
}

}  // namespace
}  // namespace fossilstat::ci
