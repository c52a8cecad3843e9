#include "replay/pool.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "core/interrupt.h"
#include "core/text.h"
#include "replay/triage/diagnosis.h"

namespace fossilstat {
namespace pooling {

constexpr int watch_interval_ms = 50;
// Tasks wait at the worker, so that it never idles while the parent serves the others.
constexpr size_t queue_depth = 8;

// A worker that is to be killed for its time or its memory lives a moment longer, to show where it is stuck.
struct Sentence {
  Outcome outcome;
  double seconds = 0;  // of the seat's, after which it is carried out
  bool is_asleep = false;
};

struct Seat {
  std::unique_ptr<WorkerProcess> process;
  bool greeted = false;
  bool has_compiled = false;
  std::deque<size_t> tasks;  // the first is being compiled
  size_t sent = 0;           // how many of them this process has
  double seconds = 0;        // spent on the first, or on starting
  uint64_t last_ns = 0;      // of the task before
  Stack stack;
  std::optional<Sentence> sentence;
};

class Pool {
 public:
  Pool(std::vector<Launcher*> launchers, const ReplayLimits& limits, PoolWork& work, bool keeps_workers = false)
      : launchers_(std::move(launchers)),
        limits_(limits),
        work_(work),
        keeps_workers_(keeps_workers),
        seats_(limits.jobs * launchers_.size()),
        requests_(seats_.size()) {}

  void run() {
    for (size_t i = 0; i < seats_.size(); ++i) feed(i);
    auto last_watch = std::chrono::steady_clock::now();
    while (finds_work()) {
      rest();
      exchange_messages();
      check_interrupt();
      const auto now = std::chrono::steady_clock::now();
      const double elapsed = std::chrono::duration<double>(now - last_watch).count();
      if (elapsed * 1000 < watch_interval_ms) continue;
      last_watch = now;
      // Time in which we were suspended or kept waiting is not the compiler's fault.
      for (size_t i = 0; i < seats_.size(); ++i) watch(i, std::min(elapsed, 1.0));
      work_.tick();
    }
  }

  pid_t first_pid() const { return seats_[0].process ? seats_[0].process->pid() : 0; }

 private:
  Launcher& launcher_of(const Seat& seat) const { return *launchers_[(&seat - seats_.data()) % launchers_.size()]; }

  // One worker's result may have given work to a worker of another kind.
  bool finds_work() {
    for (size_t i = 0; launchers_.size() > 1 && i < seats_.size(); ++i) {
      if (seats_[i].tasks.empty()) feed(i);
    }
    return std::ranges::any_of(seats_, [](const Seat& seat) { return !seat.tasks.empty(); });
  }

  void feed(size_t index) {
    Seat& seat = seats_[index];
    while (true) {
      if (seat.sent == seat.tasks.size()) {
        const auto task = seat.sent < queue_depth ? work_.next(index, seat.sent != 0) : std::nullopt;
        if (!task) break;
        seat.tasks.push_back(*task);
      }
      send_next(seat);
    }
    if (!seat.process) return;
    if (!seat.tasks.empty() || keeps_workers_) return seat.process->transmit();
    launcher_of(seat).retire(std::move(seat.process));
    dismiss(seat);
  }

  void send_next(Seat& seat) {
    const std::string bundle = work_.bundle(seat.tasks[seat.sent]);
    if (!seat.process) {
      Launcher::Launched launched = launcher_of(seat).launch();
      seat.process = std::move(launched.process);
      seat.greeted = launched.greeted;
    }
    seat.process->queue(bundle);
    ++seat.sent;
  }

  // Waking for each result would take a core from a worker each time, so results may gather while all have work.
  void rest() const {
    constexpr uint64_t shortest_ns = 500'000;
    uint64_t nanoseconds = 10'000'000;
    for (const Seat& seat : seats_) {
      if (seat.tasks.empty()) continue;
      if (seat.process->is_sending()) return;
      nanoseconds = std::min(nanoseconds, (seat.tasks.size() - 1) * seat.last_ns / 2);
    }
    if (nanoseconds >= shortest_ns) usleep(nanoseconds / 1000);
  }

  void exchange_messages() {
    for (size_t i = 0; i < seats_.size(); ++i) {
      requests_[i] = seats_[i].tasks.empty() ? pollfd{.fd = -1} : seats_[i].process->poll_request();
    }
    if (poll(requests_.data(), requests_.size(), watch_interval_ms) <= 0) return;
    for (size_t i = 0; i < seats_.size(); ++i) {
      if (requests_[i].revents == 0) continue;
      if (!take_messages(seats_[i])) bury(seats_[i]);
      feed(i);
    }
  }

  // False when the worker has hung up.
  bool take_messages(Seat& seat) {
    const bool connected = seat.process->receive();
    while (const std::optional<std::string_view> message = seat.process->next_message()) {
      if (seat.greeted && seat.stack.take(*message)) continue;
      if (seat.sentence) {
        // It has finished after all, so it was only slow. A sleep, though, is cut short by the request for its stack.
        if (!seat.sentence->is_asleep) seat.stack = {};
        carry_out_sentence(seat);
        return true;
      }
      seat.seconds = 0;
      if (!std::exchange(seat.greeted, true)) {
        launcher_of(seat).check_greeting(*message, *seat.process);
        continue;
      }
      auto [outcome, facts] = answer_in(seat, *message);
      launcher_of(seat).learn(facts);
      const bool gave_up = outcome.status == Status::Crashed;
      seat.last_ns = outcome.wall_ns;
      if (outcome.status == Status::Compiled) outcome.detail = without_shim_lines(outcome.detail);
      outcome.detail = presentable(seat, std::move(outcome.detail));
      finish_first(seat, std::move(outcome));
      if (gave_up) {
        dismiss(seat);
        return true;
      }
      seat.has_compiled = true;
    }
    return connected;
  }

  protocol::Answer answer_in(const Seat& seat, std::string_view message) const {
    try {
      return launcher_of(seat).answer_in(message);
    } catch (const Error& error) {
      return {{Status::Crashed, fmt::format("the worker's answer is garbled: {}", error.what())}};
    }
  }

  // A shim names each request that it does not imitate. While the compiler succeeds, that is no news of the compiler.
  static std::string without_shim_lines(std::string_view output) {
    std::string rest;
    for (const std::string_view line : split(output, '\n')) {
      if (!line.starts_with("DRM_SHIM: unhandled ")) rest.append(line) += '\n';
    }
    return rest.erase(rest.find_last_not_of('\n') + 1);
  }

  std::string presentable(const Seat& seat, std::string output) const {
    return fit_output(launcher_of(seat).without_secrets(std::move(output)),
                      output_limit(launcher_of(seat).setup().send_output));
  }

  void finish_first(Seat& seat, Outcome outcome) {
    if (seat.sent == 0) return;
    const size_t task = seat.tasks.front();
    seat.tasks.pop_front();
    --seat.sent;
    work_.done(task, std::move(outcome));
  }

  // Its remaining tasks go to the next worker in this seat.
  static void dismiss(Seat& seat) { seat = {.tasks = std::move(seat.tasks)}; }

  Outcome fault_in(const Seat& seat, Status status, std::string reason) const {
    return {.status = status,
            .reason = std::move(reason),
            .detail = presentable(seat, seat.process->output()),
            .wall_ns = static_cast<uint64_t>(seat.seconds * 1e9)};
  }

  void blame_first(Seat& seat, Outcome outcome) {
    finish_first(seat, std::move(outcome));
    dismiss(seat);
  }

  void bury(Seat& seat) {
    if (!seat.greeted) launcher_of(seat).fail_to_start(*seat.process, false);
    if (seat.sentence) return carry_out_sentence(seat);
    Outcome outcome = fault_in(seat, Status::Crashed, seat.process->end());
    diagnose_crash(outcome, seat.stack, symbols_);
    blame_first(seat, std::move(outcome));
  }

  void pass_sentence(Seat& seat, Status status, std::string reason, double seconds_to_watch) {
    seat.sentence = {fault_in(seat, status, std::move(reason)), seat.seconds + seconds_to_watch};
    const WorkerProcess::Asked asked = seat.process->ask_for_stack();
    seat.sentence->is_asleep = asked == WorkerProcess::Asked::SleepingThread;
    if (asked == WorkerProcess::Asked::Nobody) carry_out_sentence(seat);
  }

  bool is_sentence_due(const Seat& seat) const {
    constexpr double patience_for_stack = 2;
    if (seat.stack.frames.empty()) return seat.seconds > seat.sentence->seconds + patience_for_stack;
    return seat.sentence->is_asleep || seat.seconds > seat.sentence->seconds;
  }

  void carry_out_sentence(Seat& seat) {
    seat.process->end();
    if (seat.sentence->is_asleep) seat.stack.returned = 0;
    diagnose_hang(seat.sentence->outcome, seat.stack, symbols_);
    blame_first(seat, std::move(seat.sentence->outcome));
  }

  void watch(size_t index, double elapsed) {
    Seat& seat = seats_[index];
    if (seat.tasks.empty()) return;
    seat.seconds += elapsed;
    seat.process->free_unread_output();
    if (!(seat.sentence ? is_sentence_due(seat) : is_in_trouble(seat))) return;
    // It may have moved on to another task since we last listened.
    const size_t waiting = seat.tasks.size();
    if (!take_messages(seat)) {
      bury(seat);
    } else if (seat.process && seat.tasks.size() == waiting) {
      intervene(seat);
    }
    feed(index);
  }

  bool is_in_trouble(const Seat& seat) const {
    return is_late(seat) || seat.process->state() != WorkerProcess::State::Running || is_too_large(seat);
  }
  bool is_late(const Seat& seat) const {
    return seat.seconds >
           (seat.greeted ? limits_.timeout_seconds + watch_interval_ms * 1e-3 : launcher_of(seat).patience_seconds());
  }
  bool is_too_large(const Seat& seat) const {
    return seat.greeted && seat.process->memory_bytes() > limits_.memory_bytes;
  }

  void intervene(Seat& seat) {
    const WorkerProcess::State state = seat.process->state();
    // A core dump or a sanitizer's report can outlast the time limit.
    if (state == WorkerProcess::State::Gone || seat.stack.signal != 0) return bury(seat);
    if (!seat.greeted) launcher_of(seat).fail_to_start(*seat.process, true);
    if (seat.sentence) return carry_out_sentence(seat);
    if (state == WorkerProcess::State::Stopped)
      return blame_first(seat, fault_in(seat, Status::Crashed, "the worker was stopped by a signal"));
    if (is_late(seat)) {
      return pass_sentence(seat, Status::TimedOut,
                           fmt::format("no result within {} s (--timeout)", limits_.timeout_seconds),
                           std::clamp(limits_.timeout_seconds / 10, 0.25, 2.0));
    }
    if (!is_too_large(seat)) return;
    // What earlier pipelines leaked is not this one's fault, so it gets a fresh worker before it gets the blame.
    if (seat.has_compiled) return dismiss(seat);
    // It goes on growing while it is watched.
    pass_sentence(seat, Status::Crashed,
                  fmt::format("killed for using more than {} MiB (--memory-limit)", limits_.memory_bytes >> 20), 0);
  }

  std::vector<Launcher*> launchers_;
  const ReplayLimits& limits_;
  PoolWork& work_;
  bool keeps_workers_;
  Symbols symbols_;
  std::vector<Seat> seats_;
  std::vector<pollfd> requests_;
};

}  // namespace pooling

void run_pool(Launcher& launcher, const ReplayLimits& limits, PoolWork& work) {
  pooling::Pool({&launcher}, limits, work).run();
}

void run_pools(std::vector<Launcher*> launchers, const ReplayLimits& limits, PoolWork& work) {
  pooling::Pool(std::move(launchers), limits, work, true).run();
}

class KeptWorker::Work final : public PoolWork {
 public:
  Work(Launcher launcher, const ReplayLimits& limits)
      : launcher_(std::move(launcher)),
        limits_{1, limits.timeout_seconds, limits.memory_bytes},
        pool_({&launcher_}, limits_, *this, true) {}

  Outcome compile(std::string bundle) {
    bundle_ = std::move(bundle);
    is_waiting_ = true;
    pool_.run();
    // Where one has died, more will, and a successor can load the compiler meanwhile.
    if (outcome_.status >= Status::Crashed) launcher_.start_spares(1);
    return std::move(outcome_);
  }

  pid_t pid() const { return pool_.first_pid(); }

  std::optional<size_t> next(size_t /*seat*/, bool /*ahead*/) override {
    return std::exchange(is_waiting_, false) ? std::optional<size_t>(0) : std::nullopt;
  }
  std::string bundle(size_t /*task*/) override { return bundle_; }
  void done(size_t /*task*/, Outcome outcome) override { outcome_ = std::move(outcome); }
  void tick() override {}

 private:
  Launcher launcher_;
  ReplayLimits limits_;
  pooling::Pool pool_;
  std::string bundle_;
  bool is_waiting_ = false;
  Outcome outcome_;
};

KeptWorker::KeptWorker(Launcher launcher, const ReplayLimits& limits)
    : work_(std::make_unique<Work>(std::move(launcher), limits)) {}
KeptWorker::~KeptWorker() = default;

pid_t KeptWorker::pid() const { return work_->pid(); }

Outcome KeptWorker::compile(std::string bundle) { return work_->compile(std::move(bundle)); }

}  // namespace fossilstat
