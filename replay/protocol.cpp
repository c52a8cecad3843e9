#include "replay/protocol.h"

#include <bit>

#include "core/digest.h"
#include "core/file.h"
#include "core/identity.h"
#include "core/wire.h"

namespace fossilstat::protocol {
namespace {

// One list of fields for each message serves both directions: `wire` is a Packer or an Unpacker.

void fields(auto& wire, CompilerSettings& settings) {
  wire(settings.compiler, settings.gpu, settings.icd, settings.preloads, settings.environment,
       settings.disabled_passes);
}
void fields(auto& wire, CompilerInfo& info) { wire(info.family, info.version, info.device, info.gpu, info.facts); }
void fields(auto& wire, Setup& setup) {
  bool find_variables = true;
  wire(setup.settings);
  if (wire.version == 1) wire(find_variables);
  wire(setup.detail, setup.send_output);
}
void fields(auto& wire, Greeting& greeting) { wire(greeting.error, greeting.compiler); }
void fields(auto& wire, Statistic& statistic) { wire(statistic.name, statistic.value); }
void fields(auto& wire, Listing& listing) { wire(listing.name, listing.text); }
void fields(auto& wire, ShaderStats& shader) {
  wire(shader.executable, shader.subgroup_size, shader.statistics);
  std::string assembly;
  wire.version == 1 ? wire(assembly) : wire(shader.listings);
  if (!assembly.empty()) shader.listings = {{assembly_listing, std::move(assembly)}};
  wire(shader.duration_ns);
  if (wire.version > 1) wire(shader.code);
}
void fields(auto& wire, Outcome& outcome) {
  wire(outcome.status, outcome.reason, outcome.detail, outcome.shaders, outcome.wall_ns, outcome.duration_ns);
}
void fields(auto& wire, Question& question) { wire(question.facts); }
void fields(auto& wire, Answer& answer) {
  wire(answer.outcome);
  if (wire.version > 1) wire(answer.facts);
}

using StringMap = std::map<std::string, std::string>;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  explicit Packer(uint64_t spoken) : version(spoken) {}

  const uint64_t version;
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
  explicit Unpacker(std::string_view message, uint64_t spoken = latest_version) : version(spoken), reader_(message) {}

  const uint64_t version;
  void operator()(auto&... values) { (get(values), ...); }
  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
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

std::string pack(uint64_t version, const auto&... values) {
  Packer packer(version);
  packer(values...);
  return packer.message();
}

template <class Message>
Message unpack_versioned(std::string_view bytes, uint64_t oldest) {
  WireReader reader(bytes);
  const uint64_t spoken = reader.number();
  if (spoken < oldest || spoken > latest_version) {
    throw Error(
        "the other fossilstat speaks version {} of the worker protocol, and this one {}; start the newer of the two",
        spoken, latest_version);
  }
  auto message = Unpacker(reader.rest(), spoken).read<Message>();
  message.version = spoken;
  return message;
}

// Version 1 sends the value of each variable that it may read, and says nothing of those that are not set. So its
// variables count together, as a part of the build, and none that may be a secret is kept.
void fold_variables(Facts& facts) {
  Digester variables;
  for (const auto& [fact, value] : facts) {
    if (fact.starts_with(observed::variable)) variables.add(fact).add(value);
  }
  facts["variables"] = variables.finish().hex().substr(0, 24);
  hide_secret_facts(facts);
}

}  // namespace

void append_message(std::string& stream, std::string_view bytes) {
  const auto length = static_cast<Length>(bytes.size());
  stream.append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

std::string encode(const Setup& setup) { return pack(setup.version, setup.version, setup); }
std::string encode(const Greeting& greeting) { return pack(latest_version, latest_version, greeting); }
std::string encode(const Question& question) { return pack(latest_version, 0, question); }
std::string encode(const Answer& answer) { return pack(latest_version, answer); }

Setup decode_setup(std::string_view message) { return unpack_versioned<Setup>(message, latest_version); }

Greeting decode_greeting(std::string_view message) {
  auto greeting = unpack_versioned<Greeting>(message, 1);
  if (greeting.version == 1) fold_variables(greeting.compiler.facts);
  return greeting;
}

Question decode_question(std::string_view message) { return Unpacker(message.substr(1)).read<Question>(); }

Answer decode_answer(std::string_view message, uint64_t version) {
  auto answer = Unpacker(message, version).read<Answer>();
  if (answer.outcome.status > Status::TimedOut) throw Error("an outcome is of an unknown kind");
  return answer;
}

bool receive_message(int socket, std::string& message) {
  Length length = 0;
  const auto fill = [&](void* buffer, size_t size) {
    return read_up_to(socket, static_cast<char*>(buffer), size, "a worker's connection") == size;
  };
  if (!fill(&length, sizeof length)) return false;
  message.resize(length);
  return fill(message.data(), length);
}

}  // namespace fossilstat::protocol
