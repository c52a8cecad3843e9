#pragma once

#include <boost/container/small_vector.hpp>

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// Which instructions of a block must stay after which. One object serves each block of a program in turn.
class Dependences {
 public:
  struct Edge {
    uint32_t to;
    bool carries_value;  // `to` reads what the earlier one writes, and so waits for it
  };
  using Edges = boost::container::small_vector<Edge, 4>;

  explicit Dependences(const Program& program) : resources_(program.temp_count() + fixed_resource_count) {}

  void analyse(std::span<Instruction* const> instructions);
  const Edges& from(uint32_t index) const { return edges_[index]; }

 private:
  enum Fixed : uint32_t { Exec, Scc, M0, Exports, FirstStorage, fixed_resource_count = FirstStorage + 4 };
  static constexpr uint32_t nobody = UINT32_MAX;

  // Anything that is written, and read between writes.
  struct Resource {
    uint32_t round = 0;
    uint32_t writer = nobody;
    boost::container::small_vector<uint32_t, 4> readers;
  };

  Resource& resource(uint32_t id);
  void follow(uint32_t earlier, bool carries_value);
  void read(uint32_t id, bool carries_value);
  void write(uint32_t id, bool carries_value = false);
  void add_registers(const Instruction& instruction);
  void add_memory(const Instruction& instruction);

  std::vector<Resource> resources_;
  std::vector<Edges> edges_;
  uint32_t round_ = 0, current_ = 0;
};

}  // namespace fossilstat::builtin::backend
