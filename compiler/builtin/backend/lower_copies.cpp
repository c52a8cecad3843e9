#include <algorithm>
#include <bit>

#include "compiler/builtin/backend/lower.h"

// Turns a copy, whose dwords all move at once, into moves that run one after another.
//
//   v[1:2] = create_vector v0, v1     ->     v2 = v1; v1 = v0
//   v[0:1] = create_vector v1, v0     ->     v_swap_b32 v0, v1
//
// This is parallel copy sequentialisation. A move goes when no other still reads its target, and what is left when none
// can go is cycles.
namespace fossilstat::builtin::backend {
namespace {

// One dword: from a register, or else a constant.
struct Move {
  Reg to, from;
  uint32_t bits = 0;
};

uint32_t reversed_bits(uint32_t bits) {
  uint32_t result = 0;
  for (int i = 0; i < 32; ++i) result |= (bits >> i & 1) << (31 - i);
  return result;
}

bool is_inline(uint32_t bits) { return isa::inline_constant(bits, isa::Type::B32).has_value(); }

// Several instructions make some constants without the four bytes of a literal.
void move_constant(Builder& builder, Reg to, uint32_t bits) {
  const Operand def = mir::physical(to);
  const unsigned offset = std::countr_zero(bits), width = std::popcount(bits);
  if (!is_inline(bits) && is_inline(reversed_bits(bits)))
    builder.emit(to.is_vgpr() ? Op::v_bfrev_b32 : Op::s_brev_b32, {def}, {mir::constant(reversed_bits(bits))});
  else if (is_inline(bits) || to.is_vgpr())
    builder.emit(to.is_vgpr() ? Op::v_mov_b32 : Op::s_mov_b32, {def}, {mir::constant(bits)});
  else if (static_cast<int32_t>(bits) == static_cast<int16_t>(bits))
    builder.emit(Op::s_movk_i32, {def}).mods.offset = static_cast<int32_t>(bits);
  else if (bits >> offset == (1U << width) - 1)
    builder.emit(Op::s_bfm_b32, {def}, {mir::constant(width), mir::constant(offset)});
  else
    builder.emit(Op::s_mov_b32, {def}, {mir::constant(bits)});
}

// Moves that all read before any writes.
class ParallelCopy {
 public:
  ParallelCopy(Builder& builder, std::vector<Move> moves) : builder_(builder), moves_(std::move(moves)) {}

  void run() {
    while (!moves_.empty()) {
      const auto free = std::ranges::find_if(moves_, [&](const Move& move) { return !is_read(move.to); });
      if (free == moves_.end())
        break_cycle();
      else if (!move_pair(free))
        move_one(free);
      builder_.last().resolves_copy = true;
    }
  }

 private:
  using Iterator = std::vector<Move>::iterator;

  bool is_read(Reg reg) const { return std::ranges::find(moves_, reg, &Move::from) != moves_.end(); }

  void move_one(Iterator move) {
    if (move->from.present())
      builder_.emit(move->to.is_vgpr() ? Op::v_mov_b32 : Op::s_mov_b32, {mir::physical(move->to)},
                    {mir::physical(move->from)});
    else
      move_constant(builder_, move->to, move->bits);
    moves_.erase(move);
  }

  bool move_pair(Iterator low) {
    const auto high = low + 1;
    const auto can_start_pair = [](Reg reg) { return reg.is_vgpr() || reg.code % 2 == 0; };
    if (!can_start_pair(low->to) || high == moves_.end() || high->to != low->to + 1 || is_read(high->to)) return false;
    const uint64_t bits = low->bits | uint64_t{high->bits} << 32;
    const bool from_pair = low->from.present() && can_start_pair(low->from) && high->from == low->from + 1;
    const bool from_constant =
        !low->from.present() && !high->from.present() && isa::inline_constant(bits, isa::Type::B64);
    if (!from_pair && !from_constant) return false;
    const Operand def = mir::physical(low->to, 2),
                  source = from_pair ? mir::physical(low->from, 2) : mir::constant64(bits);
    if (def.is_vgpr())
      builder_.emit(Op::v_lshrrev_b64, {def}, {mir::constant(0), source});  // there is no 64-bit vector move
    else
      builder_.emit(Op::s_mov_b64, {def}, {source});
    moves_.erase(low, high + 1);
    return true;
  }

  // Only cycles are left. VGPRs can swap; an SGPR steps aside, since swapping by xor would spoil SCC.
  void break_cycle() {
    const Move move = moves_.front();
    const Reg refuge = move.to.is_vgpr() ? move.from : spare_sgprs;
    const Operand displaced = mir::physical(move.to);
    if (move.to.is_vgpr()) {
      builder_.emit(Op::v_swap_b32, {displaced, mir::physical(refuge)}, {mir::physical(refuge), displaced});
      moves_.erase(moves_.begin());
    } else {
      builder_.emit(Op::s_mov_b32, {mir::physical(refuge)}, {displaced});
    }
    std::ranges::find(moves_, move.to, &Move::from)->from = refuge;
    std::erase_if(moves_, [](const Move& other) { return other.to == other.from; });
  }

  Builder& builder_;
  std::vector<Move> moves_;
};

}  // namespace

void lower_copy(Builder& builder, const Instruction& copy) {
  std::vector<Move> moves;
  for_each_piece(copy, [&](const Piece& piece) {
    for (unsigned i = 0; i < piece.dwords && !piece.source.is_undefined(); ++i) {
      const Reg to = piece.def.reg + (piece.def_dword + i);
      const unsigned dword = piece.source_dword + i;
      if (piece.source.is_constant())
        moves.push_back({to, isa::no_reg, static_cast<uint32_t>(piece.source.bits >> 32 * dword)});
      else if (to != piece.source.reg + dword)
        moves.push_back({to, piece.source.reg + dword});
    }
  });
  ParallelCopy(builder, std::move(moves)).run();
}

}  // namespace fossilstat::builtin::backend
