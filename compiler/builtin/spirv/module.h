#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

namespace fossilstat::builtin::spirv {

using Id = uint32_t;
using Words = std::span<const uint32_t>;

inline constexpr uint32_t max_module_words = 1 << 24;
// These three are the specification's universal limits.
inline constexpr uint32_t max_id_bound = 4194303;
inline constexpr uint32_t max_type_depth = 255;
inline constexpr uint32_t max_nesting = 1023;  // of control flow and calls together

// Throws CompileError.
[[noreturn]] void malformed(std::string_view what);
inline void require(bool holds, const char* what) {
  if (!holds) [[unlikely]]
    malformed(what);
}

// A view of one instruction. Reading beyond its end is an error in the module, not in the reader.
class Instruction {
 public:
  explicit Instruction(const uint32_t* words) : words_(words) {}

  uint32_t opcode() const { return words_[0] & spv::OpCodeMask; }
  uint32_t size() const { return words_[0] >> spv::WordCountShift; }
  // Numbered as in the specification: operands start at 1.
  uint32_t operator[](uint32_t word) const {
    require(word < size(), "an instruction lacks an operand");
    return words_[word];
  }
  Words from(uint32_t word) const {
    require(word <= size(), "an instruction lacks an operand");
    return {words_ + word, size() - word};
  }
  std::string_view text(uint32_t word) const;
  Instruction next() const { return Instruction(words_ + size()); }

  bool operator==(const Instruction&) const = default;

 private:
  const uint32_t* words_;
};

// 0 for an instruction that has no result, or that we do not know.
Id result_of(Instruction instruction);

// Which decorations an id or a member has.
class DecorationSet {
 public:
  void add(uint32_t decoration) { bits_ |= bit(decoration); }
  bool has(spv::Decoration decoration) const { return (bits_ & bit(decoration)) != 0; }
  DecorationSet operator|(DecorationSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  // Only three decorations from extensions matter to us.
  static constexpr uint64_t bit(uint32_t decoration) {
    if (decoration == spv::DecorationNonUniform) return uint64_t{1} << 63;
    if (decoration == spv::DecorationPerVertexKHR) return uint64_t{1} << 62;
    if (decoration == spv::DecorationPerPrimitiveEXT) return uint64_t{1} << 61;
    return decoration < 61 ? uint64_t{1} << decoration : 0;
  }

  uint64_t bits_ = 0;
};

struct Decoration {
  static constexpr uint32_t whole = UINT32_MAX;

  uint32_t member = whole;
  uint32_t kind = 0;
  uint32_t literal = 0;
};

struct Block {
  Instruction label;
  Instruction terminator;
  Id merge = 0;  // of the construct that it heads
  Id continue_target = 0;
  uint32_t control = 0;  // the construct's Selection Control or Loop Control

  Id id() const { return label[1]; }
};

struct EntryPoint {
  uint32_t model = 0;
  Id function = 0;
  std::string_view name;
  Words interface;
};

// An index of a module's words, which must outlive it. Once it is built, every instruction lies within the module,
// every function has an end, and every block has a terminator.
class Module {
 public:
  explicit Module(Words words);

  // Ids may be sparse, so tables go by this number, which is below id_count().
  uint32_t index_of(Id id) const {
    require(id < indices_.size() && indices_[id] != 0, "an id is not defined");
    return indices_[id] - 1;
  }
  uint32_t id_count() const { return entries_.size(); }
  Instruction definition(Id id) const { return entries_[index_of(id)].definition; }
  const Block& block(Id label) const;

  DecorationSet decorations(Id id) const { return entries_[index_of(id)].decorations; }
  std::optional<uint32_t> literal(Id id, spv::Decoration kind) const;
  // Those of its members too.
  std::span<const Decoration> all_decorations(Id id) const;
  // Whether an access chain may index this variable with anything but a constant.
  bool is_indexed(Id variable) const;

  const std::vector<uint32_t>& capabilities() const { return capabilities_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  const std::vector<Instruction>& execution_modes() const { return execution_modes_; }
  // Types, constants and variables outside functions, in order.
  const std::vector<Instruction>& globals() const { return globals_; }

 private:
  struct Entry {
    Instruction definition;
    DecorationSet decorations;
    uint32_t first_decoration = 0;
    uint32_t decoration_count = 0;
    uint32_t link = 0;  // for a label, its block; for a pointer, the variable or parameter that it points into
    bool is_indexed = false;
    bool is_passed = false;
  };

  void define(Instruction instruction);
  void read_global(Instruction instruction, std::vector<Instruction>& annotations);
  Instruction read_function(Instruction first, Instruction end);
  Instruction read_block(Instruction label, Instruction end);
  void trace_pointers(Instruction instruction);
  Entry* root_of(Id pointer);
  void read_annotations(const std::vector<Instruction>& annotations);

  std::vector<uint32_t> indices_;
  std::vector<Entry> entries_;
  std::vector<Decoration> decorations_;
  std::vector<Block> blocks_;
  bool indexes_parameters_ = false;

  std::vector<uint32_t> capabilities_;
  std::vector<EntryPoint> entry_points_;
  std::vector<Instruction> execution_modes_;
  std::vector<Instruction> globals_;
};

}  // namespace fossilstat::builtin::spirv
