#include "compiler/builtin/backend/coalesce.h"

// Merges the temps that are copied to one another into bundles, the copies that would cost most first. A bundle gets
// its registers as one, so those copies vanish.
//
//   x, y = split_vector t     ->     one bundle of two registers: t in both, x in the first and y in the second
//
// This is aggressive coalescing on a union-find forest. Interference goes by value, as in Boissinot and others,
// "Revisiting Out-of-SSA Translation": two temps that are live together may share a register if they hold the same.
namespace fossilstat::builtin::backend {

// It would pay if `second` began `offset` registers after `first`.
struct Bundles::Affinity {
  uint32_t first, second;
  int offset;
  unsigned priority;
};

namespace {

Bundle::Column::const_iterator first_ending_after(const Bundle::Column& column, uint32_t position) {
  return std::ranges::upper_bound(column, position, {}, &Bundle::Stay::end);
}

bool clash(const Bundle::Column& a, const Bundle::Column& b) {
  if (a.size() < b.size()) return clash(b, a);
  for (const Bundle::Stay& stay : b)
    for (auto other = first_ending_after(a, stay.start); other != a.end() && other->start < stay.end; ++other)
      if (other->value != stay.value) return true;
  return false;
}

void absorb(Bundle::Column& host, Bundle::Column& guest) {
  if (host.size() < guest.size()) host.swap(guest);
  for (Bundle::Stay stay : guest) {
    const auto first = first_ending_after(host, stay.start);
    auto last = first;
    for (; last != host.end() && last->start < stay.end; ++last)
      stay = {std::min(stay.start, last->start), std::max(stay.end, last->end), stay.value};
    if (first == last)
      host.insert(first, stay);
    else
      host[host.erase(first + 1, last) - host.begin() - 1] = stay;
  }
}

// v_fma is four bytes shorter as v_fmac, which adds to its destination.
bool could_accumulate(const Instruction& instruction) {
  if (instruction.op != Op::v_fma_f32 || instruction.mods != isa::Modifiers()) return false;
  const auto sources = instruction.operands;
  const auto is_literal = [](const Operand& source) {
    return source.is_constant() && !isa::inline_constant(source.bits, isa::Type::F32);
  };
  return sources[2].is_temp() && sources[2].is_vgpr() && (sources[0].is_vgpr() || sources[1].is_vgpr()) &&
         std::ranges::none_of(sources, is_literal);
}

bool lives_long(const Segments& segments) {
  constexpr uint32_t long_life = 1024;  // positions
  return segments.back().end - segments.front().start > long_life;
}

}  // namespace

Bundles::Bundles(const Program& program, const LiveRanges& ranges, Coalescing level)
    : bundles_(program.temp_count()), members_(program.temp_count()) {
  make_one_for_each_temp(program, ranges);
  for (const Affinity& affinity : find_affinities(program, ranges, level)) merge(affinity);
  for (const Block& block : program.blocks)
    for (const Instruction* instruction : block.instructions) note_preferences(*instruction);
}

void Bundles::make_one_for_each_temp(const Program& program, const LiveRanges& ranges) {
  for (uint32_t temp = 1; temp < program.temp_count(); ++temp) {
    members_[temp] = {temp, 0};
    if (ranges.of(temp).empty()) continue;
    const mir::RegClass rc = program.classes[temp];
    Bundle& bundle = bundles_[temp];
    bundle.is_vector = rc.is_vector;
    // The hardware starts a pair of SGPRs at an even one, and a longer tuple at a multiple of four.
    bundle.alignment = rc.is_vector ? 1 : rc.dwords > 2 ? 4 : rc.dwords;
    for (unsigned dword = 0; dword < rc.dwords; ++dword) {
      Bundle::Column& column = bundle.columns.emplace_back();
      for (const Segment& segment : ranges.of(temp))
        column.push_back({segment.start, segment.end, ranges.value(segment, dword)});
    }
  }
  for (const Operand& def : program.body()[0]->defs) {
    bundles_[def.id()].is_argument = def.reg.present();
    bundles_[def.id()].reg = def.reg;
  }
}

std::vector<Bundles::Affinity> Bundles::find_affinities(const Program& program, const LiveRanges& ranges,
                                                        Coalescing level) {
  // Taking a tuple apart comes first: it never clashes, and a copy there would wait for the load.
  constexpr unsigned split_priority = 1000;
  std::vector<Affinity> affinities;
  for (const Block& block : program.blocks)
    for (const Instruction* instruction : block.instructions) {
      if (level == Coalescing::Accumulators && could_accumulate(*instruction))
        affinities.push_back({instruction->operands[2].id(), instruction->defs[0].id(), 0, 0});
      if (!instruction->is_copy()) continue;
      const bool splits = instruction->pseudo == Pseudo::SplitVector || instruction->pseudo == Pseudo::ExtractVector;
      if (level == Coalescing::Ties && instruction->pseudo != Pseudo::Copy) continue;
      for_each_piece(*instruction, [&](const Piece& piece) {
        if (level == Coalescing::ShortParts && splits && lives_long(ranges.of(piece.def.id()))) return;
        if (piece.may_vanish())
          affinities.push_back(
              {piece.source.id(), piece.def.id(), static_cast<int>(piece.source_dword - piece.def_dword),
               splits ? split_priority : 1 + 2U * block.loop_depth + (instruction->pseudo == Pseudo::Copy)});
      });
    }
  std::ranges::stable_sort(affinities, std::greater(), &Affinity::priority);
  return affinities;
}

Bundles::Member Bundles::find(uint32_t temp) {
  while (members_[temp].host != members_[members_[temp].host].host) {
    const Member above = members_[members_[temp].host];
    members_[temp] = {above.host, members_[temp].offset + above.offset};
  }
  return members_[temp];
}

Reg Bundles::register_of(uint32_t temp) {
  const Member member = find(temp);
  return bundles_[member.host].reg + member.offset;
}

// A bundle never grows wider than its widest temp.
void Bundles::merge(const Affinity& affinity) {
  auto [host_id, host_offset] = find(affinity.first);
  auto [guest_id, guest_offset] = find(affinity.second);
  if (host_id == guest_id) return;
  int offset = host_offset + affinity.offset - guest_offset;
  const auto size = [&](uint32_t id) { return std::pair(bundles_[id].columns.size(), bundles_[id].columns[0].size()); };
  if (size(host_id) < size(guest_id)) {
    std::swap(host_id, guest_id);
    offset = -offset;
  }
  Bundle &host = bundles_[host_id], &guest = bundles_[guest_id];
  if (host.is_argument || guest.is_argument) return;
  if (offset < 0 || offset + guest.columns.size() > host.columns.size() || offset % guest.alignment != 0) return;
  for (size_t i = 0; i < guest.columns.size(); ++i)
    if (clash(host.columns[offset + i], guest.columns[i])) return;
  for (size_t i = 0; i < guest.columns.size(); ++i) absorb(host.columns[offset + i], guest.columns[i]);
  guest.columns.clear();
  members_[guest_id] = {host_id, offset};
}

void Bundles::note_preferences(const Instruction& instruction) {
  if (instruction.is_copy()) {
    for_each_piece(instruction, [&](const Piece& piece) {
      if (!piece.may_vanish()) return;
      const Bundle& source = bundles_[piece.source.id()];
      if (!source.is_argument) return;
      const Member member = find(piece.def.id());
      const unsigned offset = member.offset + piece.def_dword;
      Bundle& bundle = bundles_[member.host];
      if (source.reg.index() >= offset && !bundle.hint.present())
        bundle.hint = Reg{static_cast<uint16_t>(source.reg.code - offset)};
    });
  } else if (instruction.is(Format::Vopc) || instruction.is(Format::Vop2)) {
    const auto prefer_vcc = [&](const Operand& mask) {
      if (mask.is_temp()) bundles_[find(mask.id()).host].likes_vcc = true;
    };
    if (instruction.is(Format::Vopc) || instruction.has(isa::flag::carry_out)) prefer_vcc(instruction.defs.back());
    if (isa::info(instruction.op).sources[2] == isa::Type::Mask) prefer_vcc(instruction.operands[2]);
  }
}

}  // namespace fossilstat::builtin::backend
