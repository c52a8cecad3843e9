#include "replay/execute/code_pair.h"

#include "compiler/rdna/execute/execute.h"
#include "compiler/start.h"
#include "compiler/vulkan/radv/code.h"
#include "core/compiler_table.h"
#include "core/identity.h"
#include "core/wire.h"
#include "db/results/evidence_rows.h"

namespace fossilstat {
namespace {

constexpr std::string_view code_pair_magic = "\1code pair";
constexpr const char* verdict_listing = "verdict";

bool is_of_builtin(const RunInfo& run) { return compiler_of_family(run.compiler.family).api == Api::Builtin; }

CodeVerdict judge_binaries(WireReader message) {
  const auto kinship = static_cast<Kinship>(message.number());
  rdna::Binary before = rdna::unpack_binary(message.text());
  rdna::Binary after = rdna::unpack_binary(message.text());
  if (kinship != Kinship::NotDrivers && before.interface.empty() != after.interface.empty()) {
    if (kinship == Kinship::TwoDrivers || before.stage != after.stage)
      return no_verdict("one driver has its cache switched off, and so does not say how its code is launched");
    before.interface.empty() ? vulkan::radv::borrow_launch(before, after) : vulkan::radv::borrow_launch(after, before);
  }
  return rdna::compare_binaries(before, after);
}

}  // namespace

bool can_be_executed(const RunInfo& run) {
  return run.origin == RunOrigin::Replay && (is_of_builtin(run) || vulkan::radv::gives_code(run.compiler));
}

void expect_executable(const RunInfo& run) {
  if (run.origin != RunOrigin::Replay)
    throw Error("cannot execute '{}': it came from a file, which holds no code", run.name);
  const CompilerInfo& compiler = run.compiler;
  if (can_be_executed(run)) return;
  throw Error(
      "cannot execute '{}', a run of {} for {}: only RDNA2 code can be run, from --compiler builtin or from radv with "
      "a "
      "GPU such as navi21",
      run.name, compiler.family.empty() ? compiler.version : compiler.family,
      compiler.gpu.empty() ? compiler.device : compiler.gpu);
}

Kinship kinship_of(const RunInfo& before, const RunInfo& after) {
  if (is_of_builtin(before) || is_of_builtin(after)) return Kinship::NotDrivers;
  return build_of(before.identity) == build_of(after.identity) ? Kinship::OneDriver : Kinship::TwoDrivers;
}

Launcher launch_judges() {
  const CompilerSettings needs_no_driver{.compiler = compiler_names(Api::Builtin).front()};
  return {{.settings = needs_no_driver}, worker_environments(needs_no_driver), 0};
}

std::string code_pair_message(std::string_view before, std::string_view after, Kinship kinship) {
  return std::string(code_pair_magic) +
         WireWriter().number(static_cast<uint64_t>(kinship)).text(before).text(after).take();
}

CodeVerdict verdict_in(const Outcome& answer) {
  if (answer.status == Status::Compiled && answer.shaders.size() == 1)
    return unpack_verdict(listing_named(answer.shaders[0].listings, verdict_listing));
  return no_verdict(fmt::format("the comparison {}: {}", name_of(answer.status), answer.reason));
}

std::optional<Outcome> judge_code_pair(std::string_view message) {
  if (!message.starts_with(code_pair_magic)) return std::nullopt;
  const CodeVerdict verdict = judge_binaries(WireReader(message.substr(code_pair_magic.size())));
  return Outcome{.shaders = {{.listings = {{verdict_listing, pack_verdict(verdict)}}}}};
}

}  // namespace fossilstat
