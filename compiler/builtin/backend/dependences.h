#pragma once

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// Which instructions of a block must stay after which. One object serves each block of a program in turn.
class Dependences {
 public:
  struct Edge {
    uint32_t from, to;
    bool carries_value;  // `to` reads what `from` writes, and so waits for it
  };

  explicit Dependences(const Program& program) : resources_(program.temp_count() + fixed_resource_count) {}

  void analyse(std::span<Instruction* const> instructions);
  std::span<const Edge> from(uint32_t index) const {
    return std::span(by_source_).subspan(first_[index], first_[index + 1] - first_[index]);
  }

 private:
  enum Fixed : uint32_t { Exec, Scc, M0, Exports, FirstStorage, fixed_resource_count = FirstStorage + 4 };
  static constexpr uint32_t nobody = UINT32_MAX;

  // Anything that is written, and read between writes.
  struct Resource {
    uint32_t round = 0;
    uint32_t writer = nobody;
    uint32_t last_reader = nobody;  // into readers_
  };
  struct Reader {
    uint32_t instruction, previous;
  };

  Resource& resource(uint32_t id);
  void read(uint32_t id, bool carries_value);
  void write(uint32_t id, bool carries_value = false);
  void add_registers(const Instruction& instruction);
  void add_memory(const Instruction& instruction);

  std::vector<Resource> resources_;
  std::vector<Reader> readers_;
  std::vector<Edge> edges_, by_source_;
  std::vector<uint32_t> first_;
  uint32_t round_ = 0, current_ = 0;
};

}  // namespace fossilstat::builtin::backend
