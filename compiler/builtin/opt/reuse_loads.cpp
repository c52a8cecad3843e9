#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <tuple>

#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/opt/analysis.h"
#include "compiler/builtin/opt/opt.h"

// Redundant load elimination, and store-to-load forwarding in shared and scratch memory.
//
//   x = load p; ...; y = load p           ->     x = load p; ...; y = x
//   store_shared p, a; y = load_shared p  ->     store_shared p, a; y = a
//
// A write or a barrier forgets what is known of its space, but for other offsets from the same address. Loads from
// buffers or images that nothing changes are marked as free to move. Only those may use the scalar cache, which does
// not see vector stores.
namespace fossilstat::builtin::opt {
namespace {

// A bit for each space in which a load after the instruction may see what one before it did not.
unsigned changed_spaces(const ir::Instr& instr, bool images_alias) {
  constexpr unsigned global = 1 << BufferSpace | 1 << ImageSpace;
  if (instr.op == Op::Barrier) {
    return ((instr.imm & ir::BarrierGlobal) != 0 ? global : 0) |
           ((instr.imm & ir::BarrierShared) != 0 ? 1 << SharedSpace : 0);
  }
  if (instr.op < Op::LoadConstant || instr.op > Op::ImageAtomic) return 0;
  const bool is_coherent = (instr.flags & ir::flag::coherent) != 0;
  if (!is_coherent && !has_trait(instr.op, ir::trait::effect)) return 0;
  const Space space = space_of(instr.op);
  return space <= ImageSpace && (is_coherent || images_alias) ? global : 1 << space;
}

// For each Loop the spaces that change within it, and last those that change anywhere.
std::vector<uint8_t> find_changed_spaces(const ir::Shader& shader, bool images_alias) {
  std::vector<uint8_t> changed(shader.size() + 1);
  std::vector<Value> open = {shader.size()};
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (instr.op == Op::Loop) open.push_back(value);
    if (instr.op == Op::EndLoop) open.pop_back();
    changed[open.back()] |= instr.op == Op::EndLoop ? changed[instr.imm] : changed_spaces(instr, images_alias);
  }
  return changed;
}

// Finds for each load an earlier value that it must equal.
class LoadMatcher {
 public:
  LoadMatcher(const ir::Shader& shader, const std::vector<uint8_t>& changed_in, bool images_alias)
      : shader_(shader), scope_ends_(find_scope_ends(shader)) {
    for (Value value = 0; value < shader.size(); ++value) {
      const ir::Instr& instr = shader[value];
      const unsigned changed = instr.op == Op::Loop ? changed_in[value] : changed_spaces(instr, images_alias);
      for (unsigned space = 0; changed >> space != 0; ++space) {
        if ((changed >> space & 1) != 0) forget(known_[space], value);
      }
      if ((instr.flags & (ir::flag::coherent | ir::flag::reorder)) != 0) continue;
      // A store to a buffer may be out of bounds, and then reads back as zero.
      if (instr.op == Op::StoreShared || instr.op == Op::StoreScratch) note_store(value);
      if (has_trait(instr.op, ir::trait::load) && instr.operand_count <= 2) note_load(value);
    }
  }

  std::vector<std::pair<Value, Value>> matches;  // Sorted by the load.

 private:
  using Key = std::tuple<Value, Value, uint32_t, uint32_t, Op>;  // The operands, imm, the size and the operation.
  struct Known {
    Value value;
    Value access;
  };

  // The bytes that an access to a buffer, shared memory or scratch memory touches.
  struct Place {
    Value memory, base;
    uint32_t offset, bytes;

    bool is_apart_from(const Place& other) const {
      return memory == other.memory && base == other.base && other.offset - offset >= bytes &&
             offset - other.offset >= other.bytes;
    }
  };

  std::optional<Place> place_of(Value access) const {
    const ir::Instr& instr = shader_[access];
    const bool is_buffer = instr.op == Op::LoadBuffer || instr.op == Op::StoreBuffer;
    const bool is_local = instr.op == Op::LoadShared || instr.op == Op::StoreShared || instr.op == Op::LoadScratch ||
                          instr.op == Op::StoreScratch;
    if ((!is_buffer && !is_local) || (instr.flags & ir::flag::coherent) != 0) return std::nullopt;
    const Sum sum = split_sum(shader_, shader_.operand(access, is_buffer ? 1 : 0));
    const ir::Type type = instr.type == ir::no_type ? shader_[shader_.operands(access).back()].type : instr.type;
    return Place{is_buffer ? shader_.operand(access, 0) : no_value, sum.base,
                 static_cast<uint32_t>(sum.constant + instr.imm), type.bytes()};
  }

  void forget(std::map<Key, Known>& known, Value writer) const {
    constexpr size_t most_kept = 64;  // Keeps the time linear.
    const std::optional<Place> written = place_of(writer);
    if (!written || known.size() > most_kept) return known.clear();
    std::erase_if(known, [&](const auto& entry) {
      const std::optional<Place> place = place_of(entry.second.access);
      return !place || !place->is_apart_from(*written);
    });
  }

  void note_store(Value store) {
    const ir::Instr& instr = shader_[store];
    const Value address = shader_.operand(store, 0);
    const Value data = shader_.operand(store, 1);
    const Op load = instr.op == Op::StoreShared ? Op::LoadShared : Op::LoadScratch;
    known_[space_of(instr.op)][{address, address, instr.imm, shader_[data].type.bytes(), load}] = {data, store};
  }

  void note_load(Value load) {
    const ir::Instr& instr = shader_[load];
    const ir::Values operands = shader_.operands(load);
    const Key key = {operands.front(), operands.back(), instr.imm, instr.type.bytes(), instr.op};
    Known& known = known_[space_of(instr.op)].try_emplace(key, Known{load, load}).first->second;
    if (scope_ends_[known.access] < load || shader_[known.value].type != instr.type) known = {load, load};
    if (known.access != load) matches.emplace_back(load, known.value);
  }

  const ir::Shader& shader_;
  std::vector<Value> scope_ends_;
  std::array<std::map<Key, Known>, SpaceCount> known_;
};

class LoadForwarder : public ir::Rewriter {
 public:
  LoadForwarder(const ir::Shader& shader, const std::vector<std::pair<Value, Value>>& matches)
      : Rewriter(shader), sources_(shader.size(), no_value) {
    for (const auto& [load, source] : matches) sources_[load] = source;
  }

 private:
  Value rewrite(Value old) override { return sources_[old] == no_value ? copy(old) : mapped(sources_[old]); }

  std::vector<Value> sources_;
};

}  // namespace

void reuse_loads(ir::Shader& shader) {
  const bool images_alias =
      std::ranges::any_of(shader.instrs, [](const ir::Instr& instr) { return (instr.flags & ir::flag::aliased) != 0; });
  const std::vector<uint8_t> changed = find_changed_spaces(shader, images_alias);
  bool has_ordered_loads = false;
  for (ir::Instr& instr : shader.instrs) {
    if (!has_trait(instr.op, ir::trait::load)) continue;
    const Space space = space_of(instr.op);
    if (space <= ImageSpace && (changed.back() >> space & 1) == 0) instr.flags |= ir::flag::reorder;
    has_ordered_loads |= !instr.is_pure();
  }
  if (!has_ordered_loads) return;
  const LoadMatcher matcher(shader, changed, images_alias);
  if (!matcher.matches.empty()) shader = LoadForwarder(shader, matcher.matches).run();
}

}  // namespace fossilstat::builtin::opt
