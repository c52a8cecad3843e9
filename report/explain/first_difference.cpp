#include "report/explain/first_difference.h"

#include <algorithm>

#include "report/explain/renumbered_diff.h"

namespace fossilstat {
namespace {

struct ListingPair {
  std::string_view name;
  Both<const Listing*> forms;  // null when there is nothing to compare it with
};

bool open_alike(const Listing& one, const Listing& other) {
  return one.text.substr(0, one.text.find('\n')) == other.text.substr(0, other.text.find('\n'));
}

std::vector<ListingPair> pair_listings(const Both<Listings>& listings) {
  Both<std::vector<uint64_t>> names;
  for (const Side side : both_sides) {
    for (const Listing& listing : listings[side]) names[side].push_back(std::hash<std::string>()(listing.name));
  }
  std::vector<ListingPair> pairs;
  Both<size_t> next;
  Both<const Listing*> last;
  for (const Edit edit : edits_between(names)) {
    const Side side = edit == Edit::Added ? Side::After : Side::Before;
    const Listing* previous = last[side];
    if (edit != Edit::Added) last.before = &listings.before[next.before++];
    if (edit != Edit::Removed) last.after = &listings.after[next.after++];
    const bool can_compare = edit == Edit::Kept || (last.before != nullptr && last.after != nullptr &&
                                                    previous != nullptr && open_alike(*previous, *last[side]));
    pairs.push_back({last[side]->name, can_compare ? last : Both<const Listing*>()});
  }
  return pairs;
}

bool has_edits(const std::vector<DiffLine>& lines) {
  return std::ranges::any_of(lines, [](const DiffLine& line) { return line.edit != Edit::Kept; });
}

template <class Differ>
FirstDifference first_with_edits(const std::vector<ListingPair>& pairs, Differ differ) {
  FirstDifference first;
  for (const auto& [name, forms] : pairs) {
    if (forms.before != nullptr && forms.before->text != forms.after->text) {
      std::vector<DiffLine> lines = differ(name, forms.before->text, forms.after->text);
      if (has_edits(lines)) {
        first.listing = name;
        first.lines = std::move(lines);
        break;
      }
    }
    (forms.before != nullptr ? first.same : first.unpaired).emplace_back(name);
  }
  return first;
}

}  // namespace

FirstDifference first_difference(const Both<Listings>& listings) {
  using explaining::Naming;
  using Text = std::string_view;
  const std::vector<ListingPair> pairs = pair_listings(listings);
  FirstDifference first = first_with_edits(pairs, [](Text name, Text before, Text after) {
    return explaining::renumbered_diff(before, after, name == assembly_listing ? Naming::ByRegister : Naming::ByValue);
  });
  if (!first.listing.empty()) return first;
  // The numbers of values leave no trace in the code, but those of registers do.
  first = first_with_edits(pairs, [](Text name, Text before, Text after) {
    std::vector<DiffLine> lines =
        name == assembly_listing ? diff_assembly(before, after, false) : std::vector<DiffLine>();
    std::erase_if(lines, [](const DiffLine& line) {
      return explaining::is_identification(line.edit == Edit::Added ? line.text.after : line.text.before);
    });
    return lines;
  });
  first.is_numbering = !first.listing.empty();
  return first;
}

}  // namespace fossilstat
