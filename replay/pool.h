#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/outcome.h"
#include "replay/launcher.h"
#include "replay/replay.h"

namespace fossilstat {

// The tasks that a pool works through, each a number of the caller's choosing.
class PoolWork {
 public:
  virtual ~PoolWork() = default;

  // The next task for the worker in this seat. With `ahead`, the task would wait behind another.
  virtual std::optional<size_t> next(size_t seat, bool ahead) = 0;
  virtual std::string bundle(size_t task) = 0;
  // Called once for each task.
  virtual void done(size_t task, Outcome outcome) = 0;
  // Called several times a second.
  virtual void tick() = 0;
};

// Compiles every task in up to limits.jobs workers. A worker that crashes, hangs, stops or outgrows its memory costs
// the one task that it was compiling. Throws Error when workers cannot be started, and Interrupted.
void run_pool(Launcher& launcher, const ReplayLimits& limits, PoolWork& work);

// The same with limits.jobs workers of each launcher, whose seats alternate. A seat that has no task is asked again
// after each result, and its worker stays alive until no seat has one.
void run_pools(std::vector<Launcher*> launchers, const ReplayLimits& limits, PoolWork& work);

// One worker that stays alive between bundles, for a caller that chooses each by the outcome of the last. It is
// replaced when it dies, and belongs to the thread that made this.
class KeptWorker {
 public:
  // `limits` must be settled.
  KeptWorker(Launcher launcher, const ReplayLimits& limits);
  ~KeptWorker();

  // Throws as run_pool does, and is of no use after that.
  Outcome compile(std::string bundle);
  // Of the worker that is alive, or 0.
  pid_t pid() const;

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace fossilstat
