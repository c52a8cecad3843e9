#include "replay/execute/ledger.h"

#include "core/error.h"
#include "core/terminal.h"
#include "replay/execute/code_pair.h"
#include "replay/libraries.h"

namespace fossilstat::executing {
namespace {

// The statistics stand in for whatever a compiler's identity has missed.
void add_shader(Digester& digester, const RunTable& run, uint32_t row) {
  const PipelineRow& pipeline = run.pipelines[run.shaders[row].pipeline];
  digester.add(run.info.corpus_digest).add(run.archives[pipeline.archive]).add(pipeline.hash);
  digester.add(row - pipeline.first_shader);
  for (const Column& column : run.columns) {
    if (column.has(row) && column.type() != ValueType::Text) digester.add(column.bits(row));
  }
}

}  // namespace

Ledger::Ledger(Store& store, const RunTable& before, const RunTable& after, std::span<const RowsToExecute> shaders,
               bool writes, const VerdictSink& sink)
    : before_(before),
      after_(after),
      shaders_(shaders),
      sink_(sink),
      program_(fingerprint(loaded_libraries().front())),
      memory_(store, before.info, after.info, program_, writes) {}

Digest Ledger::key_of(size_t shader) const {
  Digester digester;
  add_shader(digester, before_, shaders_[shader].before);
  add_shader(digester, after_, shaders_[shader].after);
  return digester.finish();
}

void Ledger::settle(size_t shader, const CodeVerdict& verdict) {
  ++settled_;
  alarms_ += is_alarm(verdict.finding) ? 1 : 0;
  sink_(shader, verdict);
}

void Ledger::settle_for_good(size_t shader, const Digest& pair, const CodeVerdict& verdict) {
  memory_.remember(key_of(shader), pair, verdict);
  settle(shader, verdict);
}

bool Ledger::recall(size_t shader) {
  const std::optional<CodeVerdict> verdict = memory_.of_shader(key_of(shader));
  if (verdict) settle(shader, *verdict);
  return verdict.has_value();
}

void Ledger::give_up(size_t shader, std::string reason) {
  const Digest in_place_of_pair = digest_of(reason);
  settle_for_good(shader, in_place_of_pair, no_verdict(std::move(reason)));
}

void Ledger::give_up_for_now(size_t shader, std::string reason) { settle(shader, no_verdict(std::move(reason))); }

std::optional<Digest> Ledger::enter(size_t shader, std::string_view code_pair) {
  const Digest pair = Digester().add(program_).add(digest_of(code_pair)).finish();
  if (const auto trouble = troubles_.find(pair); trouble != troubles_.end()) {
    settle(shader, trouble->second);
  } else if (const std::optional<CodeVerdict> verdict = memory_.of_pair(pair)) {
    settle_for_good(shader, pair, *verdict);
  } else {
    std::vector<size_t>& waiting = waiting_[pair];
    waiting.push_back(shader);
    if (waiting.size() == 1) return pair;
  }
  return std::nullopt;
}

void Ledger::take_answer(const Digest& pair, const Outcome& answer) {
  const CodeVerdict verdict = verdict_in(answer);
  const bool lasts = answer.status == Status::Compiled;
  if (!lasts) troubles_.emplace(pair, verdict);
  const auto waiting = waiting_.extract(pair);
  for (const size_t shader : waiting.mapped()) lasts ? settle_for_good(shader, pair, verdict) : settle(shader, verdict);
}

void Ledger::save_now_and_then() {
  const auto now = std::chrono::steady_clock::now();
  if (now - saved_at_ < std::chrono::seconds(1)) return;
  saved_at_ = now;
  save(false);
}

void Ledger::save(bool is_finished) {
  try {
    if (can_save_) is_finished ? memory_.finish() : memory_.save();
  } catch (const Error& error) {
    can_save_ = false;
    print_warning(fmt::format("the verdicts will not be remembered: {}", error.what()));
  }
}

}  // namespace fossilstat::executing
