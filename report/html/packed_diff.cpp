#include "report/html/packed_diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "report/escape.h"

namespace fossilstat::rendering {
namespace {

std::vector<size_t> run_lengths(const std::vector<DiffLine>& lines) {
  constexpr size_t kinds_of_edit = 3;
  std::vector<size_t> runs = {0};
  for (const DiffLine& line : lines) {
    while ((runs.size() - 1) % kinds_of_edit != static_cast<size_t>(line.edit)) runs.push_back(0);
    ++runs.back();
  }
  return runs;
}

std::string pack_listing(const std::string& name, const std::string& before, const std::string& after, size_t context) {
  const std::vector<DiffLine> plain = before == after ? std::vector<DiffLine>() : diff_assembly(before, after, false);
  if (hunks_of(plain, 0).empty()) return fmt::format(R"({{"name":{}}})", json_string(name));
  const std::vector<DiffLine> renumbered = diff_assembly(before, after, true);

  // The two diffs may pair the lines differently, and each must find its own.
  Both<std::vector<bool>> shown{std::vector<bool>(plain.size() + 2), std::vector<bool>(plain.size() + 2)};
  for (const std::vector<DiffLine>* lines : {&plain, &renumbered}) {
    for (const std::span<const DiffLine> hunk : hunks_of(*lines, context)) {
      for (const DiffLine& line : hunk) shown.before[line.number.before] = shown.after[line.number.after] = true;
    }
  }
  std::string text;
  for (const DiffLine& line : plain) {
    if (!text.empty()) text += '\n';
    if (shown.before[line.number.before] || shown.after[line.number.after]) {
      text += edit_mark(line.edit) + printable(line.edit == Edit::Added ? line.text.after : line.text.before);
    } else {
      text += '~';
    }
  }
  return fmt::format(R"({{"name":{},"lines":{},"renumbered":[{}]}})", json_string(name), json_string(text),
                     fmt::join(run_lengths(renumbered), ","));
}

}  // namespace

std::string pack_diff(const Both<Listings>& listings, size_t context) {
  std::vector<std::string> packed;
  for (const Listing& after : listings.after) {
    const auto before = std::ranges::find(listings.before, after.name, &Listing::name);
    if (before != listings.before.end() && !before->text.empty() && !after.text.empty())
      packed.push_back(pack_listing(after.name, before->text, after.text, context));
  }
  return packed.empty() ? "" : '[' + join(packed, ",") + ']';
}

}  // namespace fossilstat::rendering
