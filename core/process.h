#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/file.h"

namespace fossilstat {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

// A program to run. No shell is involved, so arguments stay text.
struct Command {
  std::vector<std::string> arguments;             // the first is the program, looked up in $PATH
  Path folder;                                    // empty for the current one
  Environment environment;                        // set on top of ours
  std::string input;                              // its standard input
  bool merge_output = false;                      // send its standard error to `out` too
  std::function<void(std::string_view)> on_wait;  // called while it runs, with the last line of `out` so far
};

struct CommandResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
};

// Runs the command to its end. Throws Error when it cannot be started.
CommandResult run_command(const Command& command);

// The null-terminated arrays that exec takes.
class ExecArrays {
 public:
  ExecArrays(std::vector<std::string> arguments, const Environment& environment);
  ExecArrays(const ExecArrays&) = delete;
  ExecArrays& operator=(const ExecArrays&) = delete;

  char* const* argv() const { return argv_.data(); }
  char* const* envp() const { return envp_.data(); }

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
};

}  // namespace fossilstat
