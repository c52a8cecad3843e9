#include "replay/launcher.h"

#include <algorithm>

#include "compiler/start.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/secrets.h"

namespace fossilstat {
namespace {

[[noreturn]] void refuse_changed_compiler() {
  throw Error("the compiler changed while the run was going; was it rebuilt? Start the run again with --force");
}

}  // namespace

Launcher::Launcher(protocol::Setup setup, std::vector<Environment> environments, double patience_seconds)
    : setup_(std::move(setup)),
      environments_(std::move(environments)),
      patience_seconds_(std::max(patience_seconds, 60.0)),
      secrets_(possible_secrets(environments_.at(0))) {
  start_first(environments_.at(0));
}

void Launcher::start_first(const Environment& environment) {
  first_ = std::make_unique<WorkerProcess>(setup_, environment);
  spares_.clear();
}

Launcher Launcher::with_detail(Detail detail) {
  const CompilerInfo& ours = compiler();
  Launcher other({.settings = setup_.settings, .detail = detail, .version = setup_.version}, environments_,
                 patience_seconds_);
  if (build_of(identity_of(other.compiler())) != build_of(identity_of(ours))) refuse_changed_compiler();
  other.learn(ours.facts);
  return other;
}

Launcher Launcher::with_settings(const CompilerSettings& settings) const {
  protocol::Setup setup = setup_;
  setup.settings = settings;
  return {std::move(setup), worker_environments(settings), patience_seconds_};
}

void Launcher::take_places(const Facts& facts) {
  compiler();
  for (const auto& [fact, value] : facts) {
    // A late library is looked for where this launcher's workers find it.
    if (fact.starts_with(observed::where) && !fact.starts_with(observed::where + observed::late_library))
      compiler_->facts[fact] = value;
  }
}

void Launcher::start_spares(size_t count) {
  while (spares_.size() < count) spares_.push_back(std::make_unique<WorkerProcess>(setup_, environments_.front()));
}

std::string Launcher::without_secrets(std::string output) const {
  if (output.empty()) return output;
  Environment secrets = secrets_;
  std::erase_if(secrets, [&](const auto& entry) {
    const std::string fact = observed::variable + entry.first;
    return compiler_ && compiler_->facts.contains(fact) && compiler_->facts.at(fact) == entry.second;
  });
  return censored(std::move(output), secrets);
}

std::string Launcher::with_output(const std::string& message, const WorkerProcess& worker) const {
  const std::string output = fit_output(without_secrets(worker.output()), kept_output);
  return output.empty() ? message : fmt::format("{}\nIt printed:\n{}", message, output);
}

CompilerInfo Launcher::compiler_in(std::string_view greeting, const WorkerProcess& worker) const {
  protocol::Greeting decoded = protocol::decode_greeting(greeting);
  if (!decoded.error.empty()) throw Error("{}", with_output(decoded.error, worker));
  return std::move(decoded.compiler);
}

void Launcher::fail_to_start(WorkerProcess& worker, bool hung) const {
  const std::string ending = worker.end();
  throw Error(
      "{}", with_output(hung ? "the compiler hung while starting" : "the compiler ended while starting, with " + ending,
                        worker));
}

std::string_view Launcher::await_first() {
  constexpr int step_ms = 50;
  for (int steps = 0; steps * step_ms < patience_seconds_ * 1000; ++steps) {
    pollfd request = first_->poll_request();
    poll(&request, 1, step_ms);
    check_interrupt();
    first_->transmit();
    const bool connected = first_->receive();
    if (const auto message = first_->next_message()) return *message;
    if (!connected) fail_to_start(*first_, false);
  }
  fail_to_start(*first_, true);
}

const CompilerInfo& Launcher::compiler() {
  std::vector<std::string> failures;
  while (!compiler_) {
    try {
      const std::string_view greeting = await_first();
      if (const uint64_t spoken = protocol::decode_greeting(greeting).version; spoken < setup_.version) {
        setup_.version = spoken;
        start_first(environments_[failures.size()]);
        continue;
      }
      compiler_ = compiler_in(greeting, *first_);
      environments_ = {environments_[failures.size()]};
    } catch (const Error& error) {
      check_interrupt();
      failures.emplace_back(error.what());
      if (failures.size() == environments_.size())
        throw Error("{}", explain_failed_start(setup_.settings, environments_, failures));
      start_first(environments_[failures.size()]);
    }
  }
  return *compiler_;
}

void Launcher::recall(const Facts& earlier, bool to_compare) {
  const Facts& known = compiler().facts;
  Facts present;
  if (setup_.version > 1 &&
      !std::ranges::includes(known, earlier, {}, &Facts::value_type::first, &Facts::value_type::first)) {
    first_->queue(protocol::Question{earlier});
    present = answer_in(await_first()).facts;
  }
  std::erase_if(present,
                [&](const auto& fact) { return known.contains(fact.first) || fact.second == observed::unsteady; });
  Facts variables = present;
  std::erase_if(variables, [](const auto& fact) {
    return !fact.first.starts_with(observed::variable) && !fact.first.starts_with(observed::file);
  });
  if (to_compare) learn(variables);
  variables.insert(known.begin(), known.end());

  // Which library is loaded, and which file is an output, may follow from the variables.
  Facts causes = earlier;
  std::erase_if(causes, [](const auto& fact) { return fact.first.starts_with(observed::late_library); });
  if (!still_hold(causes, variables)) return;
  for (const auto& [fact, value] : earlier) {
    if (fact.starts_with(observed::read) || fact.starts_with(observed::written)) present[fact] = value;
  }
  learn(present);
}

void Launcher::learn(const Facts& facts) {
  for (const auto& [fact, value] : facts) {
    const auto [known, is_new] = compiler_->facts.emplace(fact, value);
    has_news_ |= is_new;
    if (known->second == value || known->second == observed::unsteady || fact.starts_with(observed::where)) continue;
    if (fact.starts_with(observed::late_library)) refuse_changed_compiler();
    // It may yet turn out to be a log, so it only stops reuse.
    known->second = observed::unsteady;
    has_news_ = true;
  }
}

Launcher::Launched Launcher::launch() {
  compiler();
  if (first_) return {std::move(first_), true};
  start_spares(1);
  Launched spare{std::move(spares_.back()), false};
  spares_.pop_back();
  return spare;
}

void Launcher::retire(std::unique_ptr<WorkerProcess> worker) {
  worker->abandon();
  retired_.push_back(std::move(worker));
}

void Launcher::check_greeting(std::string_view message, const WorkerProcess& worker) {
  const CompilerInfo other = compiler_in(message, worker);
  if (build_of(identity_of(other)) != build_of(identity_of(*compiler_))) refuse_changed_compiler();
  learn(other.facts);
}

}  // namespace fossilstat
