#include <algorithm>
#include <bit>
#include <tuple>

#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Load and store vectorisation. One instruction moves up to four dwords, or sixteen if it is a scalar load.
//
//   x = load p; y = load p + 4     ->     x, y = load p   (two dwords)
//
// Each access is cut into the dwords that are used. Those that no conflicting access separates are sorted by address,
// and each run of neighbours becomes one access: a load where its first part was, and a store where its last part was.
namespace fossilstat::builtin::opt {
namespace {

// A merged load happens at its first part's place. Parts further apart than this would hold registers too long.
constexpr Value merge_reach = 320;
constexpr Value vector_gap = 4;
constexpr int64_t max_scalar_gap = 3;  // Dwords that a scalar load may read for nothing, between two that it needs.
constexpr uint8_t solitary_flags = ir::flag::coherent | ir::flag::non_uniform | ir::flag::speculated;

struct AccessKind {
  Op op;
  uint8_t offset_operand;  // The operands before it say which memory; one after it is the data to store.
  bool stores;
};

constexpr AccessKind access_kinds[] = {
    {Op::LoadConstant, 1, false}, {Op::LoadBuffer, 1, false},  {Op::StoreBuffer, 1, true},
    {Op::LoadGlobal, 0, false},   {Op::StoreGlobal, 0, true},  {Op::LoadShared, 0, false},
    {Op::StoreShared, 0, true},   {Op::LoadScratch, 0, false}, {Op::StoreScratch, 0, true},
};

const AccessKind* find_access_kind(Op op) {
  if (op < Op::LoadConstant || op > Op::StoreScratch) return nullptr;
  const auto* kind = std::ranges::find(access_kinds, op, &AccessKind::op);
  return kind == std::end(access_kinds) ? nullptr : kind;
}

// One dword that an access reads or writes.
struct Piece {
  // Pieces that agree in these may be merged. Nothing that conflicts with them lies within an epoch.
  uint32_t epoch;
  Op op;
  uint8_t flags;
  Value memory;
  Value base;
  Value cluster;  // The first of the loads that are near enough to this one.

  int64_t offset;
  Value access;
  uint32_t index;

  auto family() const { return std::tie(epoch, op, flags, memory, base, cluster); }
};

// Pieces that become one access.
struct Run {
  uint32_t begin;
  uint32_t end;
  Value place;
  Value loaded = no_value;
};

class AccessMerger : public LiveRewriter {
 public:
  explicit AccessMerger(const ir::Shader& shader)
      : LiveRewriter(shader, {.simplify = false, .number_values = false}),
        read_(shader.size()),
        first_piece_(shader.size(), no_value) {
    find_read_dwords();
    find_pieces();
    find_runs();
  }

 private:
  static constexpr uint32_t read_whole = UINT32_MAX;

  void find_read_dwords() {
    for (Value value = 0; value < in.size(); ++value) {
      if (live[value] == 0 && !has_trait(in[value].op, ir::trait::control)) continue;
      for (const Value operand : in.operands(value)) {
        read_[operand] |= in[value].op == Op::Extract ? 1U << in[value].imm : read_whole;
      }
    }
  }

  void find_pieces() {
    uint32_t last_epoch = 0;
    uint32_t block = 0;
    uint32_t stretch = 0;  // Ends at a discard too, which may be what keeps a computed offset within bounds.
    std::array<uint32_t, SpaceCount> load_epochs{};
    std::array<Piece, SpaceCount> last_stores{};  // An epoch of 0: none that a store could join.
    for (Value value = 0; value < in.size(); ++value) {
      const ir::Instr& instr = in[value];
      const AccessKind* kind = find_access_kind(instr.op);
      const bool is_marker = has_trait(instr.op, ir::trait::control);
      if (is_marker || instr.op == Op::Terminate) stretch = ++last_epoch;
      if (is_marker) block = stretch;
      if (live[value] == 0 && !is_marker) continue;
      if (kind == nullptr) {
        if (instr.is_pure() || (!is_marker && !has_trait(instr.op, ir::trait::effect | ir::trait::load))) continue;
        load_epochs.fill(++last_epoch);
        last_stores.fill({});
        continue;
      }
      const Sum sum = split_sum(in, in.operand(value, kind->offset_operand));
      const int64_t imm = instr.op == Op::LoadGlobal || instr.op == Op::StoreGlobal ? static_cast<int32_t>(instr.imm)
                                                                                    : int64_t{instr.imm};
      Piece piece{block,    instr.op, instr.flags,        kind->offset_operand == 0 ? no_value : in.operand(value, 0),
                  sum.base, 0,        sum.constant + imm, value,
                  0};
      const ir::Type type = kind->stores ? in[in.operands(value).back()].type : instr.type;
      const bool is_mergeable = type.bits == 32 && (instr.flags & solitary_flags) == 0 &&
                                (kind->stores || !type.is_tuple() || read_[value] != read_whole);
      Piece& last_store = last_stores[space_of(instr.op)];
      if (kind->stores) {
        load_epochs[space_of(instr.op)] = ++last_epoch;
        piece.epoch = last_store.epoch;
        if (piece.epoch == 0 || piece.family() != last_store.family()) piece.epoch = last_epoch;
        last_store = is_mergeable ? piece : Piece{};
      } else if (!instr.is_pure()) {
        last_store = {};
        piece.epoch = load_epochs[space_of(instr.op)];
      } else if (sum.base != no_value) {
        piece.epoch = stretch;
      }
      if (is_mergeable) add_pieces(piece, type.count, kind->stores ? read_whole : read_[value]);
    }
  }

  void add_pieces(Piece piece, unsigned count, uint32_t wanted) {
    first_piece_[piece.access] = places_.size();
    places_.resize(places_.size() + count, {no_value, 0});
    for (; piece.index < count; ++piece.index, piece.offset += 4) {
      if ((wanted >> piece.index & 1) != 0) pieces_.push_back(piece);
    }
  }

  // Stores are not cut, since two to one address must be in one run, where the later wins.
  void find_clusters() {
    std::ranges::stable_sort(pieces_, {}, &Piece::family);
    if (in[pieces_[0].access].type != ir::no_type) pieces_[0].cluster = pieces_[0].access;
    for (size_t i = 1; i < pieces_.size(); ++i) {
      Piece& piece = pieces_[i];
      const Piece& previous = pieces_[i - 1];
      if (in[piece.access].type == ir::no_type) continue;
      piece.cluster = previous.cluster;
      // The parts of one vector follow each other closely, and stay together if they can.
      const Value reach = piece.access - previous.access <= vector_gap ? 2 * merge_reach : merge_reach;
      if (piece.family() != previous.family() || piece.access - piece.cluster > reach) piece.cluster = piece.access;
    }
  }

  //   x = a[i]; y = a[i + 1]
  //
  // The hardware checks each dword by itself, but its offset does not wrap from one to the next. So for i = -1, one
  // load of both would lose y too. robustBufferAccess2 forbids that.
  bool may_be_lost_with(const Piece& first, const Piece& next) const {
    if (!in.info.robustness.buffers || first.base == no_value) return false;
    if (first.op != Op::LoadBuffer && first.op != Op::StoreBuffer) return false;
    const Sum own = split_sum(in, in.operand(next.access, 1));
    if (own.constant == split_sum(in, in.operand(first.access, 1)).constant) return false;
    if (!own.may_wrap && first.offset >= 0) return false;
    // An offset can wrap only at a multiple of what its base is a multiple of.
    const int zeros = std::countr_zero(ir::possible_bits(in, first.base) | 1U << 31);
    return first.offset >> zeros != next.offset >> zeros;
  }

  void find_runs() {
    if (pieces_.empty()) return;
    find_clusters();
    const std::vector<Spread> spread = find_spread(in);
    std::ranges::sort(pieces_, [](const Piece& x, const Piece& y) {
      if (x.family() != y.family()) return x.family() < y.family();
      return std::tie(x.offset, x.access) < std::tie(y.offset, y.access);
    });
    for (uint32_t begin = 0, end = 0; begin < pieces_.size(); begin = end) {
      const Piece& first = pieces_[begin];
      const bool stores = in[first.access].type == ir::no_type;
      const bool is_scalar = !stores && spread[first.access] == Spread::Scalar;
      const int64_t max_step = is_scalar ? 4 * (max_scalar_gap + 1) : 4;
      Value earliest = first.access;
      Value latest = first.access;
      for (end = begin + 1; end < pieces_.size(); ++end) {
        const Piece& next = pieces_[end];
        const int64_t step = next.offset - pieces_[end - 1].offset;
        if (next.family() != first.family() || step > max_step || step % 4 != 0 || may_be_lost_with(first, next)) break;
        if (next.offset - first.offset >= (is_scalar ? 64 : 16)) break;
        earliest = std::min(earliest, next.access);
        latest = std::max(latest, next.access);
      }
      for (const Piece& piece : std::span(pieces_).subspan(begin, end - begin)) {
        places_[first_piece_[piece.access] + piece.index] = {runs_.size(), (piece.offset - first.offset) / 4};
      }
      runs_.push_back({begin, end, stores ? latest : earliest});
    }
  }

  Value emit_run(const Run& run) {
    const Piece& first = pieces_[run.begin];
    const ir::Instr& instr = in[first.access];
    const AccessKind& kind = *find_access_kind(instr.op);
    const unsigned count = (pieces_[run.end - 1].offset - first.offset) / 4 + 1;
    ir::Attributes attributes = instr.attributes();
    attributes.imm += 4 * first.index;
    if (first.index != 0 && instr.aux > 4) attributes.aux = 1U << std::countr_zero(instr.aux | 4 * first.index);

    // The first piece's own offset may not have been computed yet, but its base has.
    const Value old_offset = in.operand(first.access, kind.offset_operand);
    const Sum sum = split_sum(in, old_offset);
    Value offset = b.constant(in[old_offset].type, sum.constant);
    if (sum.base != no_value && sum.constant == 0) {
      offset = mapped(sum.base);
    } else if (sum.base != no_value) {
      offset = b.emit(Op::IAdd, {}, {mapped(sum.base), offset}, {0, 0, sum.may_wrap ? uint8_t{0} : ir::flag::no_wrap});
    }
    std::vector<Value> operands;
    if (first.memory != no_value) operands.push_back(mapped(first.memory));
    operands.push_back(offset);
    if (kind.stores) {
      std::vector<Value> data(count);
      for (const Piece& piece : std::span(pieces_).subspan(run.begin, run.end - run.begin)) {
        data[(piece.offset - first.offset) / 4] = b.extract(mapped(in.operands(piece.access).back()), piece.index);
      }
      operands.push_back(b.vec(data));
    }
    return b.emit(instr.op, ir::dwords(count), operands, attributes);
  }

  Value rewrite_access(Value old) {
    const bool stores = in[old].type == ir::no_type;
    std::vector<Value> dwords(stores ? in[in.operands(old).back()].type.count : in[old].type.count, b.undef(ir::b32));
    for (size_t i = 0; i < dwords.size(); ++i) {
      const auto [index, dword] = places_[first_piece_[old] + i];
      if (index == no_value) continue;
      Run& run = runs_[index];
      if (run.place == old && run.loaded == no_value) run.loaded = emit_run(run);
      if (!stores) dwords[i] = b.extract(run.loaded, dword);
    }
    return stores ? no_value : b.vec(dwords);
  }

  // An image operation can return any of its channels, and a typed load the first few.
  Value drop_unread_channels(Value old) {
    const ir::Instr& instr = in[old];
    const bool is_image = instr.op != Op::LoadTyped && instr.op != Op::LoadTexel;
    const uint32_t kept = is_image ? read_[old] : (1U << std::bit_width(read_[old])) - 1;
    ir::Attributes attributes = instr.attributes();
    if (is_image) {
      ir::ImageMode mode = ir::ImageMode::unpack(instr.imm);
      if ((mode.parts & ir::ImageSparse) != 0) return copy(old);
      for (unsigned channel = 0, index = 0; channel < 4; ++channel) {
        if ((mode.mask >> channel & 1) != 0 && (kept >> index++ & 1) == 0) mode.mask &= ~(1U << channel);
      }
      attributes.imm = mode.pack();
    }
    std::vector<Value> operands;
    for (const Value operand : in.operands(old)) operands.push_back(mapped(operand));
    const Value fewer = b.emit(instr.op, ir::dwords(std::popcount(kept)), operands, attributes);
    std::vector<Value> channels(instr.type.count, b.undef(ir::b32));
    for (unsigned i = 0, next = 0; i < channels.size(); ++i) {
      if ((kept >> i & 1) != 0) channels[i] = b.extract(fewer, next++);
    }
    return b.vec(channels);
  }

  Value rewrite_live(Value old) override {
    if (first_piece_[old] != no_value) return rewrite_access(old);
    switch (in[old].op) {
      case Op::LoadTyped:
      case Op::LoadTexel:
      case Op::ImageSample:
      case Op::ImageQueryLod:
      case Op::ImageLoad:
      case Op::ImageSize: return read_[old] == read_whole ? copy(old) : drop_unread_channels(old);
      default: return copy(old);
    }
  }

  std::vector<uint32_t> read_;  // A bit for each dword of a tuple that is extracted.
  std::vector<Piece> pieces_;
  std::vector<Run> runs_;
  std::vector<uint32_t> first_piece_;                  // For each access, where its entries in places_ start.
  std::vector<std::pair<uint32_t, uint32_t>> places_;  // A run, and which of its dwords.
};

}  // namespace

void merge_accesses(ir::Shader& shader) { shader = AccessMerger(shader).run(); }

}  // namespace fossilstat::builtin::opt
