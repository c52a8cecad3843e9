#include "compiler/builtin/backend/placer.h"

#include <tuple>

// First-fit colouring: each bundle takes the lowest registers that are free whenever it is live. Wide bundles go first,
// because narrow ones can fill the gaps that they leave.
namespace fossilstat::builtin::backend {

Placer::Placer(const Target& target, std::vector<Bundle>& bundles, bool vector_file, uint32_t position_count)
    : target_(target), vector_file_(vector_file), taken_(position_count / 2 + 1) {
  for (Bundle& bundle : bundles) {
    if (bundle.columns.empty() || bundle.is_vector != vector_file) continue;
    if (bundle.is_argument) {
      arguments_.push_back(&bundle);
      continue;
    }
    Entry& entry = entries_.emplace_back(Entry{&bundle});
    entry.rank = (bundle.hint.present() ? 0 : overflow) - static_cast<int>(bundle.columns.size());
    for (const Bundle::Column& column : bundle.columns) {
      entry.start = std::min(entry.start, column.front().start);
      for (const Bundle::Stay& stay : column) entry.area += stay.end - stay.start;
    }
  }
}

int Placer::run(int goal) {
  std::ranges::fill(taken_, RegisterSet());
  for (Bundle* argument : arguments_) take(*argument, argument->reg.index());
  for (const Entry& entry : entries_) entry.bundle->reg = isa::no_reg;
  if (!vector_file_) fill_vcc();
  // They are nearly in order already, which suits a merge sort.
  std::ranges::stable_sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(-entry.setbacks, entry.rank, entry.start, entry.bundle);
  });
  int used = 0;
  for (Entry& entry : entries_) {
    Bundle& bundle = *entry.bundle;
    if (bundle.reg.present()) continue;
    const int first = choose(bundle, goal), end = first + static_cast<int>(bundle.columns.size());
    if (first != overflow) take(bundle, first);
    entry.setbacks += end > goal;
    used = std::max(used, std::min(end, overflow));
  }
  return used;
}

Placer::RegisterSet Placer::blocked_starts(const Bundle& bundle) const {
  RegisterSet blocked;
  for (size_t offset = 0; offset < bundle.columns.size(); ++offset) {
    RegisterSet busy;
    for (const Bundle::Stay& stay : bundle.columns[offset])
      for (uint32_t step = stay.start / 2; step < stay.end / 2; ++step) busy |= taken_[step];
    blocked |= busy >> offset;
  }
  return blocked;
}

int Placer::choose(const Bundle& bundle, int goal) const {
  const RegisterSet blocked = blocked_starts(bundle);
  const int width = static_cast<int>(bundle.columns.size()), step = bundle.alignment;
  const int last = static_cast<int>(vector_file_ ? target_.vgprs : target_.sgprs) - width;
  if (const int hint = static_cast<int>(bundle.hint.index()); bundle.hint.present())
    if (hint + width <= goal && hint % step == 0 && !blocked[hint]) return hint;
  for (int first = 0; first <= last; first += step)
    if (!blocked[first]) return first;
  return overflow;
}

void Placer::take(Bundle& bundle, unsigned first) {
  bundle.reg = vector_file_ ? isa::vgpr(first) : isa::sgpr(first);
  for (unsigned index = first; const Bundle::Column& column : bundle.columns) {
    for (const Bundle::Stay& stay : column)
      for (uint32_t step = stay.start / 2; step < stay.end / 2; ++step) taken_[step][index] = true;
    ++index;
  }
}

// The shortest first, so that as many as can be get their turn.
void Placer::fill_vcc() {
  std::vector<std::pair<uint32_t, Bundle*>> masks;
  for (const Entry& entry : entries_)
    if (entry.bundle->likes_vcc && entry.bundle->columns.size() == target_.mask_dwords())
      masks.emplace_back(entry.area, entry.bundle);
  std::ranges::sort(masks);
  for (const auto& [area, bundle] : masks)
    if (!blocked_starts(*bundle)[isa::vcc.code]) take(*bundle, isa::vcc.code);
}

}  // namespace fossilstat::builtin::backend
