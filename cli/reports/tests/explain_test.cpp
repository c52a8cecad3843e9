#include <nlohmann/json.hpp>
#include <set>

#include "cli/reports/tests/reports_fixture.h"

namespace fossilstat {
namespace {

class ExplainCommand : public ReportCommands {
 protected:
  void replay(const std::string& name, const std::string& samples, Words options = {}) const {
    options.insert(options.begin(), {"run", name, build_folder() / "samples" / (samples + ".foz"), "-j1"});
    output(options);
  }

  // The groups, which must hold each affected shader once.
  nlohmann::json groups(const std::string& before, const std::string& after) const {
    const nlohmann::json all = nlohmann::json::parse(output({"explain", before, after, "--json"}));
    std::set<std::string> members;
    size_t count = 0;
    for (const nlohmann::json& group : all["groups"]) {
      count += group["shaders"].get<size_t>();
      for (const nlohmann::json& member : group["members"]) members.insert(member.get<std::string>());
    }
    EXPECT_EQ(members.size(), count);
    EXPECT_CONTAINS(output({"report", before, after, "--format", "commit"}), "from " + std::to_string(count) + " (");
    return all["groups"];
  }

  void expect_first_group(const std::string& samples, const std::string& pass, const std::string& title) const {
    replay("with", samples);
    replay("without", samples, {"--disable", pass});
    const nlohmann::json first = groups("with", "without").at(0);
    EXPECT_CONTAINS(first["title"], title);
    EXPECT_EQ(first["first_listing"], pass);
    EXPECT_CONTAINS(output({"explain", "with", "without", first["example"]}),
                    "First differs in: " + pass + "\n\n--- with");
  }
};

TEST_F(ExplainCommand, FindsAChangeOfUnrolling) {
  expect_first_group("post", "unroll", "a loop is no longer unrolled");
}

TEST_F(ExplainCommand, FindsAnAlgebraicRule) {
  expect_first_group("lighting", "contract", "became v_mul_f32 + v_add_f32");
  EXPECT_CONTAINS(output({"explain", "without", "with"}), "shaders: v_mul_f32 + v_add_f32 became v_fma");
}

TEST_F(ExplainCommand, FindsAPeephole) { expect_first_group("simulation", "fuse-if-cmp", "v_cmpx_"); }

TEST_F(ExplainCommand, FindsAChangeOfSchedule) { expect_first_group("post", "schedule", "in another order"); }

TEST_F(ExplainCommand, NamesTheFirstListingOfADriver) {
  replay("old", "geometry", {"--compiler", "radv"});
  replay("new", "geometry", {"--compiler", "radv", "--env", "ACO_DEBUG=noopt"});
  const nlohmann::json first = groups("old", "new").at(0);
  EXPECT_GT(first["mix"]["v_mul_f32"], 0);
  EXPECT_CONTAINS(output({"explain", "old", "new", first["example"]}), "The same: spirv, nir\nFirst differs in: aco\n");
  EXPECT_CONTAINS(output({"show", "old", first["example"], "--listing", "spirv"}), "OpEntryPoint");
  EXPECT_CONTAINS(output({"show", "old", first["example"], "--listing", "NIR"}), "impl main");
  EXPECT_CONTAINS(output({"diff", "old", "new", first["example"], "--listing", "nir"}), "The listing nir is the same.");
  EXPECT_CONTAINS(refusal({"show", "old", first["example"], "--listing", "nri"}), "it has spirv, nir, aco, asm");
}

TEST_F(ExplainCommand, ShowsAnyPassOfBuiltinAndRefusesMistakes) {
  replay("with", "simulation");
  replay("without", "simulation", {"--disable", "contract"});
  const std::string shader = groups("with", "without").at(0)["example"];
  EXPECT_CONTAINS(output({"show", "with", shader, "--listing", "spirv"}), "OpEntryPoint");
  EXPECT_CONTAINS(output({"diff", "with", "without", shader, "--listing", "contract"}), "= v_fma_f32 %");
  EXPECT_CONTAINS(output({"explain", "with", "without", shader, "--listing", "asm"}), "\nDiffers in: asm");
  EXPECT_CONTAINS(output({"explain", "with", "with", shader}), "No listing differs.");
  EXPECT_EQ(
      nlohmann::json::parse(output({"explain", "with", "without", shader, "--json"}))["shaders"][0]["first_listing"],
      "contract");
  EXPECT_TRUE(output({"explain", "with", "with"}).starts_with("0 of "));
  EXPECT_CONTAINS(refusal({"explain", "with", "without", "--listing", "asm"}), "needs a SHADER");
  EXPECT_CONTAINS(refusal({"explain", "before.csv", "after.csv"}), "statistics only");
}

}  // namespace
}  // namespace fossilstat
