#include "db/tables/csv_coverage.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/catalogue/cells.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view coverage_mark = "# Not a whole run:";

// "1/4"
std::optional<Shard> shard_in(std::string_view word) {
  const std::vector<std::string_view> numbers = split(word, '/');
  if (numbers.size() != 2) return std::nullopt;
  const Shard shard{parse_number<uint32_t>(numbers[0]).value_or(0), parse_number<uint32_t>(numbers[1]).value_or(0)};
  return shard.count > 1 && shard.index >= 1 && shard.index <= shard.count ? std::optional(shard) : std::nullopt;
}

}  // namespace

std::string coverage_line(const RunInfo& run) {
  const bool is_shard = run.shard.count > 1;
  if (!is_shard && !run.partial) return "";
  return fmt::format("{} {}{}its corpus\n", coverage_mark,
                     is_shard ? fmt::format("shard {}/{} of ", run.shard.index, run.shard.count) : "",
                     run.partial ? "a selection of " : "");
}

bool Coverage::take(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("\"' \t,;"), line.size()));
  if (!line.starts_with('#')) return false;
  const std::string text = to_lower(with_plain_spaces(line));
  if (!text.starts_with(to_lower(coverage_mark))) return false;
  const size_t known = shards_.size();
  for (const std::string_view word : split(text, ' ')) {
    if (const std::optional<Shard> shard = shard_in(word)) shards_.push_back(*shard);
  }
  partial_ |= shards_.size() == known || text.find("selection") != std::string::npos;
  return true;
}

void Coverage::describe(RunInfo& run) const {
  // Each shard must occur as often as the next one of its corpus.
  const bool complete = std::ranges::all_of(shards_, [&](const Shard& shard) {
    const Shard next{shard.index % shard.count + 1, shard.count};
    return std::ranges::count(shards_, shard) == std::ranges::count(shards_, next);
  });
  if (shards_.size() == 1) run.shard = shards_.front();
  run.partial = partial_ || (shards_.size() > 1 && !complete);
}

}  // namespace fossilstat
