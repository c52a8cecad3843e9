#include "replay/triage/debugger.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "core/wire.h"
#include "replay/triage/stack.h"

namespace fossilstat {
namespace {

// Only what differs from ours, so that gdb's `set environment` works, and a shim is not loaded into gdb or its shell.
std::vector<std::string> variable_changes(const Environment& wanted) {
  const Environment ours = current_environment();
  std::vector<std::string> changes;
  for (const auto& [name, value] : ours) {
    if (!wanted.contains(name)) changes.push_back(name);
  }
  for (const auto& [name, value] : wanted) {
    if (!ours.contains(name) || ours.at(name) != value) changes.push_back(name + "=" + value);
  }
  return changes;
}

std::string session_for(const Launcher& launcher, std::string_view bundle) {
  std::string messages = protocol::encode(launcher.setup());
  protocol::append_message(messages, bundle);
  WireWriter session;
  session.number(launcher.setup().version).text(messages);
  for (const std::string& change : variable_changes(launcher.environment())) session.text(change);
  return session.take();
}

// gdb cannot load a script, but it follows an exec.
std::vector<std::string> worker_command_of(const CompilerSettings& settings) {
  if (settings.worker.empty()) return {program_path(), "worker"};
  std::string start(4, '\0');
  std::ifstream(settings.worker).read(start.data(), 4);
  if (start == "\177ELF") return {settings.worker, "worker"};
  return {"/usr/bin/env", settings.worker, "worker"};
}

// Ctrl-C is for gdb.
int run_in_foreground(const std::vector<std::string>& arguments) {
  const ExecArrays arrays(arguments, current_environment());
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, arrays.argv()[0], nullptr, nullptr, arrays.argv(), arrays.envp()))
    throw Error("cannot run {0}: {1}; install the package {0}", arguments[0], std::strerror(error));
  const auto before = std::signal(SIGINT, SIG_IGN);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  std::signal(SIGINT, before);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void play_parent(int socket, std::string_view messages, uint64_t version) {
  write_all(socket, messages, "the worker");
  shutdown(socket, SHUT_WR);
  bool greeted = false;
  for (std::string message; protocol::receive_message(socket, message);) {
    if (!std::exchange(greeted, true)) {
      if (const std::string error = protocol::decode_greeting(message).error; !error.empty()) throw Error("{}", error);
    } else if (!Stack().take(message)) {
      const Outcome outcome = protocol::decode_answer(message, version).outcome;
      print_note(fmt::format("fossilstat: {}{}{}", name_of(outcome.status), outcome.reason.empty() ? "" : ": ",
                             outcome.reason));
    }
  }
}

// Runs the job in a child that Ctrl-C does not end.
void in_background(const std::function<void()>& job) {
  const pid_t child = fork();
  if (child < 0) throw_system_error("fork");
  if (child != 0) return;
  std::signal(SIGINT, SIG_IGN);
  try {
    job();
  } catch (const Error& error) {
    print_note(fmt::format("fossilstat: {}", error.what()));
  }
  _exit(0);
}

// A worker empties its standard error before each pipeline, which must not happen to the user's log.
void shield_standard_error() {
  struct stat status {};
  std::array<int, 2> ends{};
  if (fstat(STDERR_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return;
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("pipe");
  in_background([&] {
    close(ends[1]);
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;)
      write_all(STDERR_FILENO, {buffer.data(), static_cast<size_t>(count)}, "standard error");
  });
  dup2(ends[1], STDERR_FILENO);
}

}  // namespace

int run_debugger(const Launcher& launcher, std::string_view bundle, const std::vector<std::string>& gdb_arguments) {
  const TemporaryFolder folder;
  write_file(folder / "session", session_for(launcher, bundle));
  const std::string wrapper =
      fmt::format("set exec-wrapper {} worker --feed {} --", shell_quote(program_path().native()),
                  shell_quote((folder / "session").native()));
  std::vector<std::string> command = {"gdb", "-q",    "-ex", "set startup-with-shell on",
                                      "-ex", wrapper, "-ex", "set breakpoint pending on"};
  command.insert(command.end(), gdb_arguments.begin(), gdb_arguments.end());
  command.emplace_back("--args");
  for (std::string& word : worker_command_of(launcher.setup().settings)) command.push_back(std::move(word));
  return run_in_foreground(command);
}

void feed_worker(const Path& session, const std::vector<std::string>& command) {
  const std::string bytes = read_file(session);
  WireReader reader(bytes);
  const uint64_t version = reader.number();
  const std::string_view messages = reader.text();
  Environment environment = current_environment();
  while (!reader.rest().empty()) {
    const std::string change(reader.text());
    const size_t equals = change.find('=');
    environment.erase(change.substr(0, equals));
    if (equals != std::string::npos) environment[change.substr(0, equals)] = change.substr(equals + 1);
  }

  shield_standard_error();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_system_error("socketpair");
  in_background([&] {
    close(ends[1]);
    play_parent(ends[0], messages, version);
  });
  dup2(fcntl(ends[1], F_DUPFD_CLOEXEC, protocol::socket_descriptor + 1), protocol::socket_descriptor);
  const ExecArrays arrays(command, environment);
  execvpe(arrays.argv()[0], arrays.argv(), arrays.envp());
  throw_system_error("cannot run " + command.front());
}

}  // namespace fossilstat
