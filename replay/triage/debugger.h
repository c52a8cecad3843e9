#pragma once

#include "replay/launcher.h"

// gdb starts the worker itself, so that it has the terminal, stops at breakpoints in the driver's start-up, and can run
// it again and again. Each time, it goes through `fossilstat worker --feed`, which plays the parent's part.
namespace fossilstat {

// Runs gdb with these arguments on a worker like the launcher's, which is sent one bundle. Returns gdb's exit status.
int run_debugger(const Launcher& launcher, std::string_view bundle, const std::vector<std::string>& gdb_arguments);

// Becomes `command`, with the variables and messages that run_debugger put in the file.
[[noreturn]] void feed_worker(const Path& session, const std::vector<std::string>& command);

}  // namespace fossilstat
