#include "replay/protocol.h"

#include <sys/stat.h>
#include <unistd.h>

#include <bit>

#include "core/text.h"
#include "core/wire.h"

namespace fossilstat::protocol {
namespace {

// One list of fields for each message serves both directions: `wire` is a Packer or an Unpacker.

void fields(auto& wire, CompilerSettings& settings) {
  wire(settings.compiler, settings.gpu, settings.icd, settings.preloads, settings.environment,
       settings.disabled_passes);
}
void fields(auto& wire, CompilerInfo& info) { wire(info.family, info.version, info.device, info.gpu, info.facts); }
void fields(auto& wire, Setup& setup) { wire(setup.settings, setup.keep_assembly, setup.send_output); }
void fields(auto& wire, Greeting& greeting) { wire(greeting.error, greeting.compiler); }
void fields(auto& wire, Statistic& statistic) { wire(statistic.name, statistic.value); }
void fields(auto& wire, ShaderStats& shader) {
  wire(shader.executable, shader.subgroup_size, shader.statistics, shader.listings, shader.duration_ns);
}
void fields(auto& wire, Outcome& outcome) {
  wire(outcome.status, outcome.reason, outcome.detail, outcome.shaders, outcome.wall_ns, outcome.duration_ns);
}
void fields(auto& wire, Question& question) { wire(question.facts); }
void fields(auto& wire, Answer& answer) { wire(answer.outcome, answer.facts); }

using StringMap = std::map<std::string, std::string>;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  std::string message() {
    std::string stream;
    append_message(stream, writer_.take());
    return stream;
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Scalar<T>) {
      writer_.number(static_cast<uint64_t>(value));
    } else {
      fields(*this, const_cast<T&>(value));
    }
  }
  void put(double value) { put(std::bit_cast<uint64_t>(value)); }
  void put(const std::string& text) { writer_.text(text); }
  void put(const Value& value) {
    put(value.index());
    std::visit([this](const auto& held) { this->put(held); }, value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  void put(const StringMap& map) {
    put(map.size());
    for (const auto& [key, text] : map) (*this)(key, text);
  }

  WireWriter writer_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view message) : reader_(message) {}

  void operator()(auto&... values) { (get(values), ...); }
  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }
  void check_version() {
    const uint64_t spoken = reader_.number();
    if (spoken != version)
      throw Error("the other fossilstat speaks version {} of the worker protocol, and this one {}", spoken, version);
  }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (Scalar<T>) {
      value = static_cast<T>(reader_.number());
    } else {
      fields(*this, value);
    }
  }
  void get(std::string& text) { text = reader_.text(); }
  void get(Value& value) {
    switch (read<ValueType>()) {
      case ValueType::Unsigned: value = read<uint64_t>(); return;
      case ValueType::Signed: value = read<int64_t>(); return;
      case ValueType::Real: value = std::bit_cast<double>(read<uint64_t>()); return;
      case ValueType::Boolean: value = read<bool>(); return;
      case ValueType::Text: value = read<std::string>(); return;
    }
    throw Error("a statistic has an unknown type");
  }
  template <class T>
  void get(std::vector<T>& items) {
    const uint64_t count = reader_.number();
    if (count > reader_.rest().size()) throw Error("a list is longer than its message");
    items.resize(count);
    for (T& item : items) get(item);
  }
  void get(StringMap& map) {
    for (uint64_t left = reader_.number(); left != 0; --left) {
      const auto key = read<std::string>();
      get(map[key]);
    }
  }

  WireReader reader_;
};

std::string pack(const auto&... values) {
  Packer packer;
  packer(values...);
  return packer.message();
}

template <class Message>
Message unpack_versioned(std::string_view message) {
  Unpacker unpacker(message);
  unpacker.check_version();
  return unpacker.read<Message>();
}

}  // namespace

void append_message(std::string& stream, std::string_view bytes) {
  const auto length = static_cast<Length>(bytes.size());
  stream.append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

std::string encode(const Setup& setup) { return pack(version, setup); }
std::string encode(const Greeting& greeting) { return pack(version, greeting); }
std::string encode(const Question& question) { return pack(0, question); }
std::string encode(const Answer& answer) { return pack(answer); }

Setup decode_setup(std::string_view message) { return unpack_versioned<Setup>(message); }
Greeting decode_greeting(std::string_view message) { return unpack_versioned<Greeting>(message); }
Question decode_question(std::string_view message) { return Unpacker(message.substr(1)).read<Question>(); }

Answer decode_answer(std::string_view message) {
  auto answer = Unpacker(message).read<Answer>();
  if (answer.outcome.status > Status::TimedOut) throw Error("an outcome is of an unknown kind");
  return answer;
}

std::string output_tail(int descriptor, size_t limit) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return "";
  const auto size = static_cast<size_t>(status.st_size);
  std::string text(std::min(size, limit), '\0');
  const ssize_t count = pread(descriptor, text.data(), text.size(), static_cast<off_t>(size - text.size()));
  text.resize(std::max<ssize_t>(count, 0));
  if (size > limit && trim(text).find('\n') != std::string::npos) text.erase(0, text.find('\n') + 1);
  return text.erase(text.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace fossilstat::protocol
