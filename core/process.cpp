#include "core/process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/text.h"

namespace fossilstat {
namespace {

// Files in memory stand in for pipes, so that neither side ever waits for the other.
FileDescriptor memory_file(std::string_view content) {
  FileDescriptor file(memfd_create("fossilstat", MFD_CLOEXEC));
  if (file.get() < 0) throw_system_error("memfd_create");
  write_all(file.get(), content, "a command's input");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string content_of(const FileDescriptor& file) {
  std::string bytes(lseek(file.get(), 0, SEEK_END), '\0');
  lseek(file.get(), 0, SEEK_SET);
  bytes.resize(read_up_to(file.get(), bytes.data(), bytes.size(), "a command's output"));
  return bytes;
}

std::string last_line_of(const FileDescriptor& file) {
  constexpr off_t longest = 500;
  const off_t size = lseek(file.get(), 0, SEEK_CUR);
  std::string text(longest, '\0');
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), longest, std::max<off_t>(size - longest, 0)), 0));
  const std::string_view lines = trim(text);
  return std::string(lines.substr(lines.find_last_of("\r\n") + 1));
}

// Ctrl-C reaches the child from the terminal, but a signal that was sent to us alone must be passed on. A child that
// starts after the signal is there to clean up, and is left to finish.
int await_child(pid_t child, const std::function<void()>& on_wait) {
  bool told = pending_interrupt() != 0;
  const FileDescriptor handle(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  constexpr int step_ms = 20;
  int status = 0;
  while (true) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended < 0) throw_system_error("waitpid");
    if (ended == child) return status;
    if (pending_interrupt() != 0 && !std::exchange(told, true)) kill(child, pending_interrupt());
    pollfd request{.fd = handle.get(), .events = POLLIN};
    if (poll(&request, 1, step_ms) == 0) on_wait();
  }
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

ExecArrays::ExecArrays(std::vector<std::string> arguments, const Environment& environment)
    : arguments_(std::move(arguments)) {
  for (const auto& [name, value] : environment) variables_.push_back(name + "=" + value);
  for (std::string& argument : arguments_) argv_.push_back(argument.data());
  for (std::string& variable : variables_) envp_.push_back(variable.data());
  argv_.push_back(nullptr);
  envp_.push_back(nullptr);
}

CommandResult run_command(const Command& command) {
  Environment environment = command.environment;
  environment.merge(current_environment());
  const ExecArrays arrays(command.arguments, environment);
  const FileDescriptor in = memory_file(command.input);
  const FileDescriptor out = memory_file("");
  const FileDescriptor err = memory_file("");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, (command.merge_output ? out : err).get(), STDERR_FILENO);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, arrays.argv()[0], &actions, nullptr, arrays.argv(), arrays.envp());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    throw_system_error("cannot run " + command.arguments.front());
  }

  const int status = await_child(child, [&] {
    if (command.on_wait) command.on_wait(last_line_of(out));
  });
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out), content_of(err)};
}

}  // namespace fossilstat
