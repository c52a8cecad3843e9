#include "replay/launcher.h"

#include "core/interrupt.h"
#include "replay/compilers.h"
#include "replay/identity.h"

namespace fossilstat {
namespace {

std::string with_output(const std::string& message, const WorkerProcess& worker) {
  const std::string output = worker.output();
  return output.empty() ? message : fmt::format("{}\nIt printed:\n{}", message, output);
}

CompilerInfo compiler_in_greeting(std::string_view message, const WorkerProcess& worker) {
  protocol::Greeting greeting = protocol::decode_greeting(message);
  if (!greeting.error.empty()) throw Error("{}", with_output(greeting.error, worker));
  return std::move(greeting.compiler);
}

}  // namespace

Launcher::Launcher(protocol::Setup setup, std::vector<Environment> environments, double patience_seconds)
    : setup_(std::move(setup)),
      environments_(std::move(environments)),
      patience_seconds_(std::max(patience_seconds, 60.0)) {
  start_first(environments_.at(0));
}

void Launcher::start_first(const Environment& environment) {
  protocol::Setup setup = setup_;
  setup.find_variables = true;
  first_ = std::make_unique<WorkerProcess>(setup, environment);
  spares_.clear();
}

void Launcher::start_spares(size_t count) {
  while (spares_.size() < count) spares_.push_back(std::make_unique<WorkerProcess>(setup_, environments_.front()));
}

void Launcher::fail_to_start(WorkerProcess& worker, bool hung) {
  const std::string ending = worker.end();
  throw Error(
      "{}", with_output(hung ? "the compiler hung while starting" : "the compiler ended while starting, with " + ending,
                        worker));
}

CompilerInfo Launcher::await_first() {
  constexpr int step_ms = 50;
  for (int steps = 0; steps * step_ms < patience_seconds_ * 1000; ++steps) {
    pollfd request = first_->poll_request();
    poll(&request, 1, step_ms);
    check_interrupt();
    first_->transmit();
    const bool connected = first_->receive();
    if (const auto message = first_->next_message()) return compiler_in_greeting(*message, *first_);
    if (!connected) fail_to_start(*first_, false);
  }
  fail_to_start(*first_, true);
}

const CompilerInfo& Launcher::compiler() {
  std::vector<std::string> failures;
  while (!compiler_) {
    try {
      compiler_ = await_first();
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

void Launcher::check_greeting(std::string_view message, const WorkerProcess& worker) const {
  if (identity_of(compiler_in_greeting(message, worker)) != identity_of(without_variables(*compiler_))) {
    throw Error("the compiler changed while the run was going; was it rebuilt? Start the run again with --force");
  }
}

}  // namespace fossilstat
