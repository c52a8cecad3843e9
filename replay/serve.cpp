#include "replay/serve.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "core/compiler_table.h"
#include "core/error.h"
#include "db/corpus/corpus.h"
#include "replay/observer.h"
#include "replay/protocol.h"
#include "replay/triage/output.h"
#include "replay/triage/stack_trap.h"

namespace fossilstat {
namespace {

constexpr std::string_view parent_name = "the connection to the parent";

bool receive_message(std::string& message) { return protocol::receive_message(protocol::socket_descriptor, message); }

void send_message(const auto& message) {
  write_all(protocol::socket_descriptor, protocol::encode(message), parent_name);
}

void prepare_process() {
  struct stat status {};
  if (fstat(protocol::socket_descriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw Error("'worker' is started by 'fossilstat run', not by hand");
  }
  // The parent has done so already, unless a script stands between us.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "fossilstat");
  // When memory runs out, the kernel should take a worker and not the run.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // What a driver printed before a crash must not die in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  install_stack_trap();
}

// The observer goes by the environment that the process began with, so this stays the compiler that gave the numbers.
void ask_for_printed_listings(const CompilerSettings& settings) {
  const Environment given = current_environment();
  for (const auto& [name, flags] : listing_variables(compiler_for(settings))) {
    setenv(name.c_str(), (given.contains(name) ? given.at(name) + "," + flags : flags).c_str(), 1);
  }
}

void forget_output() {
  std::fflush(stdout);
  if (lseek(STDERR_FILENO, 0, SEEK_CUR) > 0 && ftruncate(STDERR_FILENO, 0) == 0) lseek(STDERR_FILENO, 0, SEEK_SET);
}

Outcome compile_bundle(Compiler& compiler, std::string_view bundle, Detail detail, OtherWork other_work) {
  try {
    if (auto answer = other_work != nullptr ? other_work(bundle) : std::nullopt) return std::move(*answer);
    auto item = load_bundle(bundle);
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome = compiler.compile(item, detail);
    if (outcome.wall_ns == 0)
      outcome.wall_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return outcome;
  } catch (const Unsupported& error) {
    return {Status::Unsupported, error.what()};
  } catch (const Damaged& error) {
    return {Status::Damaged, error.what()};
  } catch (const CompileError& error) {
    return {Status::Failed, error.what()};
  } catch (const std::exception& error) {
    return {Status::Crashed, fmt::format("the compiler gave up: {}", error.what())};
  }
}

}  // namespace

void serve_parent(const CompilerFactory& make_compiler, const std::vector<std::string>& more_disabled,
                  OtherWork other_work) {
  prepare_process();
  std::string message;
  if (!receive_message(message)) return;

  protocol::Setup setup;
  protocol::Greeting greeting;
  Observer observer;
  std::unique_ptr<Compiler> compiler;
  try {
    setup = protocol::decode_setup(message);
    std::vector<std::string>& disabled = setup.settings.disabled_passes;
    disabled.insert(disabled.end(), more_disabled.begin(), more_disabled.end());
    if (wants_listings(setup.detail)) ask_for_printed_listings(setup.settings);
    compiler = make_compiler(setup.settings);
    greeting.compiler = compiler->describe();
    observer.describe(greeting.compiler, setup.settings);
  } catch (const std::exception& error) {
    greeting.error = error.what();
  }
  send_message(greeting);

  send_stacks_to(protocol::socket_descriptor);
  while (greeting.error.empty() && receive_message(message)) {
    if (protocol::is_question(message)) {
      send_message(protocol::Answer{.facts = observer.present_values(protocol::decode_question(message).facts)});
      continue;
    }
    forget_output();
    Outcome outcome = compile_bundle(*compiler, message, setup.detail, other_work);
    std::fflush(stdout);
    if (setup.send_output || outcome.status == Status::Compiled || is_compiler_fault(outcome.status))
      outcome.detail += read_output(STDERR_FILENO, output_limit(setup.send_output));
    const protocol::Answer answer{std::move(outcome), observer.news()};
    send_message(answer);
    if (answer.outcome.status == Status::Crashed) break;
  }
  send_stacks_to(-1);
}

}  // namespace fossilstat
