// ds_read2 and ds_write2 move two elements at different offsets from one address.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/mir/builder.h"

// Joins two accesses to shared memory. ds_read2 and ds_write2 move two elements at different offsets from one address,
// and count those offsets in elements.
//
//   x = ds_read_b32 p offset:4; y = ds_read_b32 p offset:40     ->     x, y = ds_read2_b32 p offset0:1 offset1:10
namespace fossilstat::builtin::combine {
namespace {

using isa::Op;
using mir::Instruction;
using mir::Operand;

// One of the two moves to the other's place, and holds its registers for that much longer.
constexpr size_t max_pair_distance = 48;
constexpr int32_t offset_count = 256;

struct PairForm {
  Op single, pair, strided_pair;
  int32_t bytes;
};

constexpr PairForm pair_forms[] = {
    {Op::ds_read_b32, Op::ds_read2_b32, Op::ds_read2st64_b32, 4},
    {Op::ds_read_b64, Op::ds_read2_b64, Op::ds_read2st64_b64, 8},
    {Op::ds_write_b32, Op::ds_write2_b32, Op::ds_write2st64_b32, 4},
    {Op::ds_write_b64, Op::ds_write2_b64, Op::ds_write2st64_b64, 8},
};

// Both offsets are `base` plus less than 256 steps.
struct Pairing {
  Op op;
  int32_t base;
  int32_t step;
};

std::optional<Pairing> find_pairing(const Instruction& first, const Instruction& second) {
  const int32_t x = first.mods.offset;
  const int32_t y = second.mods.offset;
  const PairForm* form = std::ranges::find(pair_forms, second.op, &PairForm::single);
  if (form == std::end(pair_forms) || first.op != second.op || first.operands[0] != second.operands[0] || x == y)
    return std::nullopt;
  const int32_t stride = 64 * form->bytes;
  if (x % form->bytes != 0 || y % form->bytes != 0) return std::nullopt;
  const int32_t reach = offset_count * form->bytes;
  if (std::max(x, y) >= reach && x % stride == 0 && y % stride == 0) return Pairing{form->strided_pair, 0, stride};
  return x / reach == y / reach ? std::optional(Pairing{form->pair, x / reach * reach, form->bytes}) : std::nullopt;
}

class SharedPairer {
 public:
  explicit SharedPairer(mir::Program& program) : program_(program), body_(program.body()), partners_(body_.size()) {}

  void run() {
    for (size_t at = 0; at < body_.size(); ++at) find_partner(at);
    std::vector<Instruction*> result;
    result.reserve(body_.size());
    mir::Builder b(program_, result);
    for (size_t at = 0; at < body_.size(); ++at) {
      if (body_[at] == nullptr) continue;
      if (body_[at]->is_marker()) bases_.clear();
      if (partners_[at] == nullptr) {
        b.append(body_[at]);
      } else {
        emit_pair(b, *body_[at], *partners_[at]);
      }
    }
    body_ = std::move(result);
  }

 private:
  // Reads pass reads, and meet at the first. Writes pass nothing, and meet at the second.
  void find_partner(size_t at) {
    Instruction* access = body_[at];
    if (!access->is_marker() && (access->storage & mir::storage::shared) == 0 && access->pseudo != mir::Pseudo::Barrier)
      return;
    const bool reads = access->is(isa::Format::Ds) && !access->has_side_effects();
    std::erase_if(waiting_, [&](size_t other) { return at - other > max_pair_distance; });
    const bool may_pair = access->is(isa::Format::Ds) && !access->is_volatile;
    const auto partner =
        std::ranges::find_if(waiting_, [&](size_t other) { return may_pair && find_pairing(*body_[other], *access); });
    if (partner != waiting_.end()) {
      partners_[reads ? *partner : at] = std::exchange(body_[reads ? at : *partner], nullptr);
      waiting_.erase(partner);
      return;
    }
    if (!reads || (!waiting_.empty() && body_[waiting_[0]]->has_side_effects())) waiting_.clear();
    if (may_pair) waiting_.push_back(at);
  }

  void emit_pair(mir::Builder& b, const Instruction& first, const Instruction& second) {
    const Pairing pairing = find_pairing(first, second).value();
    Operand address = first.operands[0];
    if (pairing.base != 0) {
      Operand& known = bases_[{address.id(), pairing.base}];
      if (known.is_absent()) known = b.value(Op::v_add_nc_u32, {mir::constant(pairing.base), address});
      address = known;
    }
    const bool writes = first.defs.empty();
    Instruction& pair = writes ? b.emit(pairing.op, {}, {address, first.operands[1], second.operands[1]})
                               : b.emit(pairing.op, {b.temp(mir::vgprs(2 * first.defs[0].dwords()))}, {address});
    pair.storage = first.storage;
    pair.mods.offset = (first.mods.offset - pairing.base) / pairing.step;
    pair.mods.offset1 = (second.mods.offset - pairing.base) / pairing.step;
    if (!writes) b.emit(mir::Pseudo::SplitVector, {first.defs[0], second.defs[0]}, {pair.result()});
  }

  mir::Program& program_;
  std::vector<Instruction*>& body_;
  std::vector<const Instruction*> partners_;
  std::vector<size_t> waiting_;
  std::map<std::pair<uint32_t, int32_t>, Operand> bases_;
};

}  // namespace

void pair_shared_accesses(mir::Program& program) {
  if (std::ranges::any_of(program.body(), [](const Instruction* at) { return at->is(isa::Format::Ds); }))
    SharedPairer(program).run();
}

}  // namespace fossilstat::builtin::combine
