#include "replay/triage/reduce/spirv_tools.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/interrupt.h"
#include "core/process.h"

namespace fossilstat::reducing {
namespace {

// Which layouts a device allows is not in the module.
constexpr const char* any_layout = "--skip-block-layout";

std::string bytes_of(const Words& code) { return {reinterpret_cast<const char*>(code.data()), code.size() * 4}; }

Words words_in(std::string_view bytes) {
  Words code(bytes.size() / 4);
  if (!code.empty()) std::memcpy(code.data(), bytes.data(), code.size() * 4);
  return code;
}

// spirv-reduce runs a script on each candidate. Ours only passes the file's name on to us and waits for the verdict, so
// the workers stay alive between candidates.
class ReducerProcess {
 public:
  explicit ReducerProcess(const Words& code) {
    write_file(folder_ / "input.spv", bytes_of(code));
    write_file(folder_ / "ask.sh", "echo \"$1\" >&3 && read -r verdict <&3 && exit \"$verdict\"\n");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_system_error("socketpair");
    socket_ = FileDescriptor(ends[0]);
    const FileDescriptor far_end(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, far_end.get(), 3);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addchdir_np(&actions, folder_.path().c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const ExecArrays arrays({"spirv-reduce", any_layout, "input.spv", "-o", "output.spv", "--", "/bin/sh", "ask.sh"},
                            current_environment());
    const int error = posix_spawnp(&pid_, arrays.argv()[0], &actions, &attributes, arrays.argv(), arrays.envp());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Error("cannot run spirv-reduce: {}", std::strerror(error));
  }
  ReducerProcess(const ReducerProcess&) = delete;
  ReducerProcess& operator=(const ReducerProcess&) = delete;
  ~ReducerProcess() {
    kill(-pid_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  }

  // Nothing once it has ended.
  std::optional<Words> next_candidate() {
    std::string name;
    for (char letter = 0; letter != '\n'; name += letter) {
      constexpr int step_ms = 50;
      pollfd request{.fd = socket_.get(), .events = POLLIN};
      while (poll(&request, 1, step_ms) <= 0) check_interrupt();
      if (read(socket_.get(), &letter, 1) != 1) return std::nullopt;
    }
    name.pop_back();
    Words code = words_in(read_file(folder_ / name));
    std::filesystem::remove(folder_ / name);
    return code;
  }

  void answer(bool accepted) const { send(socket_.get(), accepted ? "0\n" : "1\n", 2, MSG_NOSIGNAL); }

 private:
  TemporaryFolder folder_;
  FileDescriptor socket_;
  pid_t pid_ = 0;
};

}  // namespace

void expect_spirv_tools() {
  for (const char* program : {"spirv-val", "spirv-opt", "spirv-reduce"}) {
    try {
      run_command({.arguments = {program, "--version"}});
    } catch (const Error& error) {
      throw Error("{}; install the package spirv-tools", error.what());
    }
  }
}

bool is_valid(const Words& code, Validity rules) {
  if (rules == Validity::None) return true;
  Command command{.arguments = {"spirv-val", any_layout, "-"}, .input = bytes_of(code)};
  if (rules == Validity::Vulkan) command.arguments.insert(command.arguments.end(), {"--target-env", "vulkan1.3"});
  return run_command(command).status == 0;
}

Validity validity_of(const Words& code) {
  if (is_valid(code, Validity::Vulkan)) return Validity::Vulkan;
  return is_valid(code, Validity::Core) ? Validity::Core : Validity::None;
}

std::optional<Words> optimised(const Words& code, std::vector<std::string> options) {
  options.insert(options.begin(), {"spirv-opt", any_layout, "-", "-o", "-"});
  const CommandResult result = run_command({.arguments = std::move(options), .input = bytes_of(code)});
  return result.status == 0 && !result.out.empty() ? std::optional(words_in(result.out)) : std::nullopt;
}

void run_spirv_reduce(const Words& code, const std::function<bool(const Words&)>& accept) {
  ReducerProcess process(code);
  while (const std::optional<Words> candidate = process.next_candidate()) process.answer(accept(*candidate));
}

}  // namespace fossilstat::reducing
