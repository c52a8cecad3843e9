#include <utility>

#include "compiler/builtin/proof/random_program.h"
#include "compiler/builtin/proof/reduce.h"
#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::builtin::proof {
namespace {

TEST(RandomPrograms, AgreeAndReachTheRarePaths) {
  std::map<std::string, unsigned> reached;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    std::vector<Source> sources = random_program(seed);
    Trial trial(lavapipe(), make_scene(sources));
    const uint32_t lanes = seed % 3 == 0 ? 32 : 64;
    ASSERT_TRUE(agrees(trial, variations_in_waves_of(lanes))) << "\nprove --first " << seed << " --count 1 --reduce";
    const CompiledShader usual = compile_scene(trial.scene(), in_waves_of(lanes)).back();
    const CompiledShader cramped = compile_scene(trial.scene(), in_waves_of(lanes, with_few_registers())).back();
    ++reached[std::string(name_of(subject_of(sources).stage))];
    for (const char* spills : {"Spilled SGPRs", "Spilled VGPRs"}) reached[spills] += statistic_of(cramped, spills) != 0;
    for (const char* pass : five_optimisations)
      reached[pass] += compile_scene(trial.scene(), in_waves_of(lanes, without({pass}))).back().code != usual.code;
  }
  EXPECT_EQ(reached.size(), 15);
  for (const auto& [path, programs] : reached) EXPECT_GT(programs, 0) << path;
}

// Changes one instruction at a time, wherever `damage` does, and returns what the trial says of each change.
std::vector<std::string> verdicts_on(const Path& name, const std::function<bool(isa::Instruction&)>& damage) {
  Scene scene = make_scene(pipeline_of(name));
  scene.tolerance = 256;
  const Trial trial(lavapipe(), scene);
  const std::vector<CompiledShader> sound = compile_scene(scene);
  EXPECT_EQ(trial.check(sound), "");
  std::vector<std::string> verdicts;
  for (size_t end = 0; end < sound.back().code.size();) {
    const size_t start = end;
    isa::Instruction instruction = isa::decode(sound.back().code, end);
    if (!damage(instruction)) continue;
    std::vector<uint32_t> words;
    isa::encode(instruction, words);
    EXPECT_EQ(words.size(), end - start);
    std::vector<CompiledShader> damaged = sound;
    std::ranges::copy(words, damaged.back().code.begin() + start);
    verdicts.push_back(trial.check(damaged));
  }
  EXPECT_FALSE(verdicts.empty());
  return verdicts;
}

TEST(Sabotage, EveryDroppedWaitIsCaught) {
  const auto drop_wait = [](isa::Instruction& instruction) {
    return std::exchange(instruction, {.op = isa::Op::s_nop}).op == isa::Op::s_waitcnt;
  };
  for (const std::string& verdict : verdicts_on("extract_use_limit.comp", drop_wait))
    EXPECT_CONTAINS(verdict, "without waiting");
}

TEST(Sabotage, AWaitDroppedBeforeABarrierIsCaught) {
  const auto drop_wait = [](isa::Instruction& instruction) {
    return std::exchange(instruction, {.op = isa::Op::s_nop}).op == isa::Op::s_waitcnt_vscnt;
  };
  EXPECT_CONTAINS(verdicts_on("shared_memory.comp", drop_wait).back(), "without a wait and a barrier");
}

bool restores_saved_mask(const isa::Instruction& instruction) {
  return instruction.op == isa::Op::s_mov_b64 && instruction.dst == isa::exec && instruction.src[0].is_scalar();
}

// A restore that another follows at once cannot matter, so not every change shows.
TEST(Sabotage, AWrongExecRestoreIsCaught) {
  for (const isa::Reg wrong : {*isa::inline_constant(~uint64_t{0}, isa::Type::B64), isa::exec}) {
    const auto verdicts = verdicts_on("constant_exec.comp", [&](isa::Instruction& instruction) {
      if (!restores_saved_mask(instruction)) return false;
      instruction.src[0] = wrong;
      return true;
    });
    EXPECT_LT(2 * std::ranges::count(verdicts, ""), std::ssize(verdicts));
  }
}

TEST(Sabotage, MissingHelperLanesAreCaught) {
  const auto drop_helpers = [](isa::Instruction& instruction) {
    return std::exchange(instruction.op, isa::Op::s_mov_b64) == isa::Op::s_wqm_b64;
  };
  EXPECT_NE(verdicts_on("derivatives.frag", drop_helpers).front(), "");
}

TEST(Reducer, KeepsOnlyWhatFails) {
  const std::string text = "int a;\nint b; // keep\nif (a) {\nx = f(g(a, bad), 2) + h(3);\n} else {\ny;\n}\nz;\n";
  const auto fails = [](const std::string& candidate) { return candidate.find("bad") != std::string::npos; };
  EXPECT_EQ(reduce(text, fails), "int b; // keep\nx = bad + 3;\n");
  EXPECT_EQ(symptom_of("wave 0, byte 0x1c, `v_mov_b32 v1, v2`: reads v2 without waiting on vmcnt"),
            symptom_of("wave 1, byte 0xa0, `v_not_b32 v0, v17`: reads v17 without waiting on vmcnt"));
  EXPECT_NE(symptom_of("numbers differ (3):"), symptom_of("does not compile: no"));
}

}  // namespace
}  // namespace fossilstat::builtin::proof
