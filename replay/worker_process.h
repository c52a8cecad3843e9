#pragma once

#include <poll.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "core/process.h"
#include "replay/protocol.h"
#include "replay/triage/output.h"

namespace fossilstat {

// A running worker, seen from the parent. Nothing here blocks but end(). The process dies with this object, or
// with the thread that made it.
class WorkerProcess {
 public:
  // Starts it and sends it `setup`.
  WorkerProcess(const protocol::Setup& setup, const Environment& environment);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  void queue(std::string_view bundle) { protocol::append_message(outgoing_, bundle); }
  void queue(const protocol::Question& question) { outgoing_ += protocol::encode(question); }
  void transmit();

  bool is_sending() const { return !outgoing_.empty(); }
  pollfd poll_request() const;
  // Takes in what has arrived. False once the worker has hung up.
  bool receive();
  // The next whole message, valid until receive() is called again.
  std::optional<std::string_view> next_message();

  pid_t pid() const { return pid_; }
  enum class State : uint8_t { Running, Stopped, Gone };
  State state() const;
  // Resident memory, and what it has printed.
  uint64_t memory_bytes() const;
  // As read_output gives it.
  std::string output() const { return read_output(output_.get(), output_limit_); }
  void free_unread_output() const { fossilstat::free_unread_output(output_.get(), output_limit_); }

  // Asks the thread that is at work, or else the main one, to send its stack. It must not be given more work.
  enum class Asked : uint8_t { Nobody, RunningThread, SleepingThread };
  Asked ask_for_stack() const;

  // Kills it, with all that it started, and closes its descriptors.
  void abandon();
  // Kills it, waits, and tells how it ended: "SIGSEGV (Segmentation fault)", "exit status 3".
  std::string end();

 private:
  void kill() const;

  pid_t pid_ = 0;
  FileDescriptor socket_;
  FileDescriptor output_;
  size_t output_limit_;
  std::string outgoing_;
  size_t sent_ = 0;
  std::string incoming_;
  size_t taken_ = 0;
};

}  // namespace fossilstat
