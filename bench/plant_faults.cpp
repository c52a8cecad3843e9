// Drops one instruction from each of a run's distinct shaders, and counts how often `execute` notices.
//
//   plant-faults FOSSILSTAT COMPILER GPU ICD CORPUS...
//
// It prints a line for waits and one for arithmetic: the faults that raised an alarm, and those that ran.
#include <fmt/core.h>

#include <unordered_set>

#include "compiler/rdna/execute/execute.h"
#include "compiler/rdna/isa/encoding.h"
#include "compiler/start.h"
#include "replay/batch.h"
#include "replay/machine.h"

namespace fossilstat {
namespace {

namespace isa = rdna::isa;

struct Planter {
  const char* name;
  bool (*suits)(const isa::OpInfo& op);
  unsigned caught = 0, ran = 0;

  void plant(const rdna::Binary& sound, size_t chance) {
    struct Place {
      size_t start, end;
      bool is_vector;
    };
    std::vector<Place> places;
    const auto code = std::span(sound.words).first(sound.code_dwords);
    for (size_t start = 0, end = 0; start < code.size(); start = end) {
      const isa::OpInfo& op = isa::info(isa::decode(code, end, sound.wave_size).op);
      if (suits(op)) places.push_back({start, end, isa::is_valu(op.format)});
    }
    if (places.empty()) return;
    // A vector instruction has run only if it had a lane, so its stand-in is one too.
    const Place place = places[chance % places.size()];
    std::vector<uint32_t> nothing;
    isa::encode({.op = place.is_vector ? isa::Op::v_nop : isa::Op::s_nop}, nothing);
    rdna::Binary faulty = sound;
    std::fill(faulty.words.begin() + place.start, faulty.words.begin() + place.end, nothing.front());
    const CodeVerdict verdict = rdna::compare_binaries(sound, faulty);
    caught += is_alarm(verdict.finding);
    ran += is_alarm(verdict.finding) ||
           (verdict.finding != Finding::NoVerdict && verdict.changed_that_ran == verdict.changed_instructions);
  }
};

bool is_wait(const isa::OpInfo& op) { return op.cost == isa::Cost::Wait; }
bool is_arithmetic(const isa::OpInfo& op) { return isa::is_valu(op.format) || op.cost == isa::Cost::Salu; }

void plant_everywhere(const ReplayRequest& request) {
  std::array<Planter, 2> planters = {{{"waits", is_wait}, {"arithmetic", is_arithmetic}}};
  Launcher launcher({.settings = request.settings, .detail = Detail::Code}, worker_environments(request.settings),
                    request.limits.timeout_seconds);
  Plan plan = make_plan(request, 1);
  Batch batch;
  for (size_t i = 0; i < plan.sources.size(); ++i)
    if (plan.sources[i].damage == 0) batch.pipelines.push_back(i);
  std::unordered_set<size_t> seen;
  batch.on_outcome = [&](size_t /*pipeline*/, const Outcome& outcome) {
    for (const ShaderStats& shader : outcome.shaders) {
      const size_t hash = std::hash<std::string>()(shader.code);
      if (shader.code.empty() || !seen.insert(hash).second) continue;
      for (Planter& planter : planters) planter.plant(rdna::unpack_binary(shader.code), hash >> 20);
    }
  };
  compile_batch(launcher, plan, request, std::move(batch));
  for (const Planter& planter : planters) fmt::print("{} {} {}\n", planter.name, planter.caught, planter.ran);
}

}  // namespace
}  // namespace fossilstat

int main(int count, char** arguments) {
  using namespace fossilstat;
  if (count < 6) return 2;
  plant_everywhere(
      {.corpus = {arguments + 5, arguments + count},
       .settings = {.compiler = arguments[2], .gpu = arguments[3], .icd = arguments[4], .worker = arguments[1]},
       .limits = settled({.jobs = 1}),
       .quiet = true});
}
