#include "replay/worker_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "replay/hooks.h"
#include "replay/triage/stack.h"
#include "replay/triage/stack_trap.h"

namespace fossilstat {
namespace {

// Between fork and exec, so it allocates nothing.
[[noreturn]] void become_worker(const char* program, const ExecArrays& arrays, pid_t parent, int socket, int output) {
  const Unobserved lock_free;  // another thread may have held the hooks' lock at the fork
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // In a group of its own, Ctrl-C does not look like a crash.
  setpgid(0, 0);
  const int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const std::array sources = {fcntl(null, F_DUPFD_CLOEXEC, 4), fcntl(output, F_DUPFD_CLOEXEC, 4),
                              fcntl(socket, F_DUPFD_CLOEXEC, 4)};
  dup2(sources[0], STDIN_FILENO);
  dup2(sources[1], STDOUT_FILENO);
  dup2(sources[1], STDERR_FILENO);
  dup2(sources[2], protocol::socket_descriptor);
  execvpe(program, arrays.argv(), arrays.envp());
  for (const char* part : {"cannot run ", program, ": ", strerrordesc_np(errno)}) {
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
  }
  _exit(127);
}

std::string status_field(const Path& task, std::string_view name) {
  std::ifstream status(task / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return std::string(trim(line.substr(name.size())));
  }
  return "";
}

}  // namespace

WorkerProcess::WorkerProcess(const protocol::Setup& setup, const Environment& environment)
    : output_(memfd_create("worker output", MFD_CLOEXEC)),
      output_limit_(output_limit(setup.send_output)),
      outgoing_(protocol::encode(setup)) {
  std::array<int, 2> ends{};
  if (output_.get() < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("cannot start a worker");
  }
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor far_end(ends[1]);

  const std::string& other = setup.settings.worker;
  const ExecArrays arrays({other.empty() ? "fossilstat" : other, "worker"}, environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw_system_error("cannot start a worker");
  // This name still means our own code after a rebuild has replaced the file.
  if (child == 0)
    become_worker(other.empty() ? "/proc/self/exe" : other.c_str(), arrays, parent, far_end.get(), output_.get());
  pid_ = child;
  transmit();
}

void WorkerProcess::transmit() {
  if (outgoing_.empty()) return;
  // A worker that is gone shows in receive().
  const ssize_t count =
      send(socket_.get(), outgoing_.data() + sent_, outgoing_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
  sent_ += std::max<ssize_t>(count, 0);
  if (sent_ * 2 >= outgoing_.size()) outgoing_.erase(0, std::exchange(sent_, 0));
}

pollfd WorkerProcess::poll_request() const {
  return {.fd = socket_.get(), .events = static_cast<short>(POLLIN | (outgoing_.empty() ? 0 : POLLOUT))};
}

bool WorkerProcess::receive() {
  incoming_.erase(0, std::exchange(taken_, 0));
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    incoming_.append(buffer.data(), count);
    if (static_cast<size_t>(count) < buffer.size()) return true;
  }
}

std::optional<std::string_view> WorkerProcess::next_message() {
  const std::string_view rest = std::string_view(incoming_).substr(taken_);
  protocol::Length length = 0;
  if (rest.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, rest.data(), sizeof length);
  if (rest.size() - sizeof length < length) return std::nullopt;
  taken_ += sizeof length + length;
  return rest.substr(sizeof length, length);
}

WorkerProcess::State WorkerProcess::state() const {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0) return State::Gone;
  if (info.si_pid == 0) return State::Running;
  return info.si_code == CLD_STOPPED ? State::Stopped : State::Gone;
}

uint64_t WorkerProcess::memory_bytes() const {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> mapped_pages >> resident_pages;
  struct stat output {};
  fstat(output_.get(), &output);
  return resident_pages * sysconf(_SC_PAGESIZE) + output.st_blocks * S_BLKSIZE;
}

WorkerProcess::Asked WorkerProcess::ask_for_stack() const {
  // An older worker, or a script that has not replaced itself with one, would die of the request.
  const Path process = fmt::format("/proc/{}", pid_);
  const uint64_t caught = parse_number<uint64_t>(status_field(process, "SigCgt:"), 16).value_or(0);
  if ((caught >> (stack_request_signal - 1) & 1) == 0) return Asked::Nobody;
  std::error_code gone;
  // The main thread is listed first.
  for (std::filesystem::directory_iterator thread(process / "task", gone), end; thread != end; thread.increment(gone)) {
    const pid_t id = parse_number<pid_t>(thread->path().filename().native()).value_or(pid_);
    if (status_field(*thread, "State:").starts_with('R') && tgkill(pid_, id, stack_request_signal) == 0)
      return Asked::RunningThread;
  }
  return tgkill(pid_, pid_, stack_request_signal) == 0 ? Asked::SleepingThread : Asked::Nobody;
}

void WorkerProcess::kill() const {
  if (pid_ == 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);  // in case it has no group yet
}

void WorkerProcess::abandon() {
  kill();
  socket_ = FileDescriptor();
  output_ = FileDescriptor();
}

std::string WorkerProcess::end() {
  kill();
  const pid_t pid = std::exchange(pid_, 0);
  if (pid == 0) return "";
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  if (WIFEXITED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return describe_signal(WTERMSIG(status));
}

}  // namespace fossilstat
