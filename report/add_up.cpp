#include <algorithm>
#include <future>
#include <unordered_set>

#include "core/digest.h"
#include "report/steps.h"

namespace fossilstat::comparing {
namespace {

struct RowPair {
  uint32_t before = absent_row;
  uint32_t after = 0;
  uint32_t shader = 0;  // in Comparison::shaders
  uint32_t app = 0;
};

using RowPairs = std::vector<RowPair>;
using Marks = std::vector<uint8_t>;  // by RowPair; 0 or 1

// Columns are read many times over, which is quick only in the order of their rows.
RowPairs pairs_in_row_order(const Comparison& comparison) {
  RowPairs pairs(comparison.runs.before->shaders.size());
  for (uint32_t i = 0; i < comparison.shaders.size(); ++i) {
    const Shader& shader = comparison.shaders[i];
    pairs[shader.row.before] = {shader.row.before, shader.row.after, i, comparison.archives[shader.archive].app};
  }
  std::erase_if(pairs, [](const RowPair& pair) { return pair.before == absent_row; });
  return pairs;
}

// Whether both sides have a small whole number for every shader, so that 64 bits hold any sum.
bool is_plain(const Comparison& comparison, const Compared& statistic) {
  return std::ranges::all_of(both_sides, [&](Side side) {
    return statistic.column[side]->plain_values().size() == comparison.runs[side]->shaders.size();
  });
}

// Calls visit(index, before, after) for each pair that has a number on both sides. An Amount is a Number, or an int64_t
// for a plain statistic.
template <class Amount, class Visit>
void for_each_change(const Compared& statistic, const RowPairs& pairs, Visit visit) {
  const Column& before = *statistic.column.before;
  const Column& after = *statistic.column.after;
  if constexpr (std::is_same_v<Amount, int64_t>) {
    const uint32_t* const old_values = before.plain_values().data();
    const uint32_t* const new_values = after.plain_values().data();
    for (size_t i = 0; const RowPair& pair : pairs) visit(i++, old_values[pair.before], new_values[pair.after]);
  } else {
    for (size_t i = 0; i < pairs.size(); ++i) {
      const std::optional<Number> old_value = number_at(before, pairs[i].before);
      const std::optional<Number> new_value = number_at(after, pairs[i].after);
      if (old_value && new_value) visit(i, *old_value, *new_value);
    }
  }
}

Number as_number(int64_t amount) { return Number::from_integer(amount); }
Number as_number(Number amount) { return amount; }

// Calls work(index, half) for each index below `count`. The two halves run at once.
template <class Work>
void on_two_threads(const RowPairs& pairs, size_t count, Work work) {
  const auto run_half = [&](size_t half) {
    for (size_t i = half; i < count; i += 2) work(i, half);
  };
  std::future<void> second = std::async(launch_for(pairs.size()), run_half, 1);
  run_half(0);
  second.get();
}

void mark_changes(const Comparison& comparison, const Compared& statistic, const RowPairs& pairs, Marks& marks) {
  const Column& before = *statistic.column.before;
  const Column& after = *statistic.column.after;
  const auto mark = [marks = marks.data()](size_t i, auto old_value, auto new_value) {
    marks[i] |= old_value != new_value;
  };
  if (is_plain(comparison, statistic)) return for_each_change<int64_t>(statistic, pairs, mark);
  if (before.type() != ValueType::Text) return for_each_change<Number>(statistic, pairs, mark);
  for (size_t i = 0; i < pairs.size(); ++i) {
    const RowPair& pair = pairs[i];
    marks[i] |= before.has(pair.before) && after.has(pair.after) && before.text(pair.before) != after.text(pair.after);
  }
}

Marks mark_affected(Comparison& comparison, const RowPairs& pairs) {
  std::array<Marks, 2> new_value{Marks(pairs.size()), Marks(pairs.size())};
  std::array<Marks, 2> new_code = new_value;
  on_two_threads(pairs, comparison.paired.size(), [&](size_t i, size_t half) {
    const Compared& statistic = comparison.paired[i];
    if (statistic.info.direction == Direction::Hash) {
      mark_changes(comparison, statistic, pairs, new_code[half]);
    } else if (statistic.info.direction != Direction::Identifier && is_selected(comparison.selection, statistic)) {
      mark_changes(comparison, statistic, pairs, new_value[half]);
    }
  });
  const bool code_counts = std::ranges::any_of(comparison.paired, [&](const Compared& statistic) {
    return statistic.info.direction == Direction::Hash && is_selected(comparison.selection, statistic);
  });
  Marks affected(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    affected[i] = new_value[0][i] | new_value[1][i];
    const bool code_only = (new_code[0][i] | new_code[1][i]) != 0 && affected[i] == 0;
    affected[i] |= code_only && code_counts;
    if (affected[i] != 0 || code_only) {
      Shader& shader = comparison.shaders[pairs[i].shader];
      shader.affected = affected[i] != 0;
      shader.code_only = code_only;
    }
    App& app = comparison.apps[pairs[i].app];
    ++app.shaders;
    app.affected += affected[i];
    comparison.affected += affected[i];
    comparison.code_only += code_only ? 1 : 0;
  }
  return affected;
}

template <class Amount>
void sum_statistic(Comparison& comparison, size_t index, const RowPairs& pairs, const Marks& affected) {
  Compared& statistic = comparison.statistics[index];
  std::vector<App>& apps = comparison.apps;
  std::vector<std::array<Both<Amount>, 2>> sums(apps.size());  // of unaffected and of affected shaders
  size_t summed = 0;
  uint64_t rises = 0;
  uint64_t falls = 0;
  Amount risen{};
  Amount fallen{};
  for_each_change<Amount>(statistic, pairs, [&](size_t i, Amount before, Amount after) {
    ++summed;
    Both<Amount>& sum = sums[pairs[i].app][affected[i]];
    sum.before += before;
    sum.after += after;
    rises += after > before;
    falls += after < before;
    risen += std::max(after - before, Amount{});
    fallen += std::min(after - before, Amount{});
  });
  const bool more_is_better = statistic.info.direction == Direction::More;
  statistic.helped = more_is_better ? rises : falls;
  statistic.hurt = more_is_better ? falls : rises;
  statistic.helped_delta = as_number(more_is_better ? risen : fallen);
  statistic.hurt_delta = as_number(more_is_better ? fallen : risen);
  if (summed < pairs.size()) {
    statistic.one_sided = std::ranges::count_if(pairs, [&](const RowPair& pair) {
      return number_at(*statistic.column.before, pair.before).has_value() !=
             number_at(*statistic.column.after, pair.after).has_value();
    });
  }
  for (size_t app = 0; app < apps.size(); ++app) {
    for (const Both<Amount>& sum : sums[app]) apps[app].totals[index] += {as_number(sum.before), as_number(sum.after)};
    statistic.affected += {as_number(sums[app][1].before), as_number(sums[app][1].after)};
    statistic.total += apps[app].totals[index];
  }
}

}  // namespace

void drop_repeats(Comparison& comparison) {
  const bool has_code_hash = std::ranges::any_of(
      comparison.paired, [](const Compared& each) { return each.info.direction == Direction::Hash; });
  // The code's hash may have just 32 bits, so the statistics take part too.
  std::vector<const Compared*> telling;
  for (const Compared& statistic : comparison.paired) {
    const bool is_source = statistic.info.key == "sourcehash" && !has_code_hash;
    if (statistic.info.direction != Direction::Identifier || is_source) telling.push_back(&statistic);
  }
  if (!has_code_hash && comparison.find_paired("sourcehash") == nullptr) {
    comparison.warnings.emplace_back(
        "the runs have no hash of the code, so shaders with equal statistics count as one");
  }
  std::unordered_set<Digest, DigestHash> seen;
  std::vector<Shader> kept;
  for (const Shader& shader : comparison.shaders) {
    Digester digester;
    digester.add(shader.stage);
    for (const Compared* statistic : telling) {
      for (const Side side : both_sides) {
        const Column& column = *statistic->column[side];
        digester.add(column.has(shader.row[side]) ? column.bits(shader.row[side]) : UINT64_MAX);
      }
    }
    if (seen.insert(digester.finish()).second) kept.push_back(shader);
  }
  comparison.shaders = std::move(kept);
}

void add_up(Comparison& comparison) {
  const RowPairs pairs = pairs_in_row_order(comparison);
  const Marks affected = mark_affected(comparison, pairs);
  for (App& app : comparison.apps) app.totals.resize(comparison.statistics.size());
  on_two_threads(pairs, comparison.statistics.size(), [&](size_t i, size_t /*half*/) {
    const auto sum = is_plain(comparison, comparison.statistics[i]) ? sum_statistic<int64_t> : sum_statistic<Number>;
    sum(comparison, i, pairs, affected);
  });
}

}  // namespace fossilstat::comparing
