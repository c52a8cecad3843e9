#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

// Ways to make a SPIR-V module smaller, with no regard to what it computes. They know only the commonest instructions,
// so a result may be invalid, and the caller checks.
namespace fossilstat::reducing {

using Words = std::vector<uint32_t>;

struct Edit {
  size_t begin = 0;  // the instructions that go
  size_t end = 0;
  std::vector<Words> instead;
  std::vector<Words> constants;  // to declare, for results that are gone
  uint32_t stand_in = 0;         // the id to use for the first instruction's result, if any
};

class SpirvModule {
 public:
  // A module that is not well framed has no instructions to edit.
  explicit SpirvModule(const Words& code);

  struct Instruction {
    uint32_t opcode = 0;
    uint32_t type = 0;    // or 0
    uint32_t result = 0;  // or 0
    bool in_function = false;
    Words words;
  };
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const Instruction* definition(uint32_t id) const;  // or null
  // This id and all above it are free.
  uint32_t unused_id() const { return definitions_.empty() ? 1 : definitions_.rbegin()->first + 1; }

  // Of edits that overlap, the first is made.
  Words with(std::span<const Edit> edits) const;
  // Without the functions, values, variables and types that nothing with an effect needs.
  Words pruned() const;

 private:
  std::vector<bool> needed_instructions() const;

  Words header_;
  std::vector<Instruction> instructions_;
  std::map<uint32_t, size_t> definitions_;
};

struct EditKind {
  std::string_view name;                          // for the line of progress
  std::vector<Edit> (*find)(const SpirvModule&);  // in the module's order
};
// Those that remove most come first.
std::span<const EditKind> edit_kinds();

// The places in an instruction's words that may be ids which it uses, apart from its type.
std::vector<size_t> operand_places(const SpirvModule::Instruction& instruction);

}  // namespace fossilstat::reducing
