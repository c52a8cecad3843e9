#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/outcome.h"
#include "core/run_info.h"

// What a parent and a worker say to each other. The worker may be another build of fossilstat, as in a bisection,
// so a change here needs a new version. A parent speaks the version of an older worker.
//
// A worker of version 1 takes no Question, observes nothing while it compiles, and has no listing but assembly. It
// sends no stack (replay/triage/stack.h), and no output for a pipeline that compiles.
namespace fossilstat::protocol {

inline constexpr uint64_t latest_version = 2;
inline constexpr int socket_descriptor = 3;

// Each message is a 32-bit length and that many bytes. The encoders include the length; the decoders take the rest.
using Length = uint32_t;

// The parent's first message.
struct Setup {
  CompilerSettings settings;
  Detail detail = Detail::Statistics;
  bool send_output = false;  // far more of what the compiler prints, and for every outcome
  uint64_t version = latest_version;
};

// The worker's answer. From then on, it gives an Answer to each bundle and each Question.
struct Greeting {
  std::string error;  // why there is no compiler, or empty
  CompilerInfo compiler;
  uint64_t version = latest_version;
};

// What are these facts of an earlier run now?
struct Question {
  Facts facts;
};

struct Answer {
  Outcome outcome;  // of a bundle
  Facts facts;      // those that were asked for, or that were first observed while compiling
};

std::string encode(const Setup& setup);
std::string encode(const Greeting& greeting);
std::string encode(const Question& question);
std::string encode(const Answer& answer);
void append_message(std::string& stream, std::string_view bytes);

inline bool is_question(std::string_view message) { return message.starts_with('\0'); }

// These throw Error for what is not such a message, or is of a later version. Only the latest Setup is taken.
Setup decode_setup(std::string_view message);
Greeting decode_greeting(std::string_view message);
Question decode_question(std::string_view message);
Answer decode_answer(std::string_view message, uint64_t version);

// Waits for the next message. False when the other side has hung up.
bool receive_message(int socket, std::string& message);

}  // namespace fossilstat::protocol
