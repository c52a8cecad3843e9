#pragma once

#include <memory>

#include "replay/worker_process.h"

namespace fossilstat {

// Starts the workers of one run, makes sure that they all hold the same compiler, and gathers what they observe of it.
class Launcher {
 public:
  // Starts a first worker, which loads the compiler while the caller does other things. Starting may take
  // `patience_seconds`, or a minute if that is more.
  Launcher(protocol::Setup setup, std::vector<Environment> environments, double patience_seconds);

  // For other workers of the very same compiler.
  Launcher with_detail(Detail detail);

  // For workers that start by other settings.
  Launcher with_settings(const CompilerSettings& settings) const;
  // Has compiler() say that its files lie where `facts` say.
  void take_places(const Facts& facts);

  // Starts more workers before it is known that they are needed, so that they load the compiler beside the first.
  void start_spares(size_t count);

  // Waits for the first worker, trying each environment in turn. Throws Error when the compiler starts in none.
  const CompilerInfo& compiler();
  // Adds to compiler() the present values of what an earlier run of its build depended on: if they are still the same,
  // or `to_compare` with that run. Call it before launch().
  void recall(const Facts& earlier, bool to_compare);
  // Adds what a worker has observed. Throws Error when a library is no longer what it was.
  void learn(const Facts& facts);
  // Whether compiler() has changed since the last call.
  bool take_news() { return std::exchange(has_news_, false); }
  // A worker's output, fit to be stored and shown.
  std::string without_secrets(std::string output) const;

  struct Launched {
    std::unique_ptr<WorkerProcess> process;
    bool greeted = false;  // if not, its first message goes to check_greeting
  };
  Launched launch();
  // Ends a worker that has no more to do, without waiting for the system to free its memory.
  void retire(std::unique_ptr<WorkerProcess> worker);
  // Throws Error when the worker has no compiler, or another one than the first had.
  void check_greeting(std::string_view message, const WorkerProcess& worker);
  protocol::Answer answer_in(std::string_view message) const {
    return protocol::decode_answer(message, setup_.version);
  }
  // For a worker that ended or hung before it greeted us.
  [[noreturn]] void fail_to_start(WorkerProcess& worker, bool hung) const;

  double patience_seconds() const { return patience_seconds_; }
  // What each worker is started with, once compiler() has returned.
  const protocol::Setup& setup() const { return setup_; }
  const Environment& environment() const { return environments_.front(); }

 private:
  void start_first(const Environment& environment);
  std::string_view await_first();
  CompilerInfo compiler_in(std::string_view greeting, const WorkerProcess& worker) const;
  std::string with_output(const std::string& message, const WorkerProcess& worker) const;

  protocol::Setup setup_;
  std::vector<Environment> environments_;  // only the one that worked, once that is known
  double patience_seconds_;
  std::unique_ptr<WorkerProcess> first_;
  std::vector<std::unique_ptr<WorkerProcess>> spares_;
  std::vector<std::unique_ptr<WorkerProcess>> retired_;
  std::optional<CompilerInfo> compiler_;
  bool has_news_ = false;
  Environment secrets_;
};

}  // namespace fossilstat
