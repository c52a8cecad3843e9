#include "db/results/removal.h"

#include <algorithm>

#include "core/error.h"
#include "db/results/evidence_rows.h"
#include "db/results/members.h"

namespace fossilstat {

void RunRemoval::remove(int64_t run) {
  const auto earlier = static_cast<ptrdiff_t>(doomed_.size());
  std::ranges::copy(read_results(database_, run), std::back_inserter(doomed_));
  std::inplace_merge(doomed_.begin(), doomed_.begin() + earlier, doomed_.end());
  doomed_.erase(std::unique(doomed_.begin(), doomed_.end()), doomed_.end());

  for (const char* table : {"member", "journal", "timing", "total"}) {
    Statement(database_, fmt::format("DELETE FROM {} WHERE run = ?", table)).run(run);
  }
  Statement(database_, "DELETE FROM run_record WHERE id = ?").run(run);
}

void RunRemoval::spare_results_of(int64_t run) {
  MemberRanges ranges(database_, run, doomed_.front());
  auto kept = doomed_.begin();
  auto next = doomed_.begin();
  for (std::optional<MemberRange> range; next != doomed_.end() && (range = ranges.next());) {
    for (; next != doomed_.end() && *next <= range->last; ++next) {
      if (!range->has(*next)) *kept++ = *next;
    }
  }
  doomed_.erase(kept, next);
}

void RunRemoval::sweep_names_and_listings(bool had_listings) {
  database_.execute(
      "DELETE FROM archive WHERE NOT EXISTS (SELECT 1 FROM result WHERE result.archive = archive.id);"
      "DELETE FROM phrase WHERE NOT EXISTS (SELECT 1 FROM result);"
      "DELETE FROM shape WHERE NOT EXISTS (SELECT 1 FROM result)");
  if (!had_listings) return;
  database_.execute(
      "DELETE FROM listing WHERE id NOT IN "
      "(SELECT used.value FROM result, json_tree(nullif(listings, '')) AS used "
      "WHERE listings != '' AND used.type = 'integer')");
}

bool RunRemoval::erase_unused() {
  Statement runs(database_, "SELECT id FROM run_record ORDER BY id DESC");
  while (!doomed_.empty() && runs.next()) spare_results_of(runs.integer(0));
  runs.reset();

  bool had_listings = false;
  Statement has_listings(database_, "SELECT listings != '' FROM result WHERE id = ?");
  Statement erase(database_, "DELETE FROM result WHERE id = ?");
  for (const int64_t id : doomed_) {
    had_listings = had_listings || has_listings.first_integer(id) == 1;
    erase.run(id);
  }
  return had_listings;
}

void RunRemoval::withdraw(int64_t run, std::vector<int64_t> results) {
  Statement leave(database_, "DELETE FROM journal WHERE run = ? AND result = ?");
  for (const int64_t result : results) leave.run(run, result);
  doomed_ = std::move(results);
  std::ranges::sort(doomed_);
  erase_unused();
}

void RunRemoval::sweep() {
  const bool had_listings = erase_unused();
  if (!doomed_.empty()) sweep_names_and_listings(had_listings);
  doomed_.clear();
  sweep_evidence(database_);
  database_.execute("PRAGMA incremental_vacuum");
}

}  // namespace fossilstat
