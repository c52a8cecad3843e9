#pragma once

#include <span>

#include "db/results/run_record.h"
#include "db/results/timing.h"

namespace fossilstat {

// A result's place in one run.
struct Member {
  int64_t result = 0;
  std::string timing;  // its durations in that run, packed
};

// A row of the table `member`, as in schema_1.sql.
struct MemberRange {
  static constexpr int64_t hole_bits = 63;
  // has(result.id), for a join.
  static constexpr std::string_view has_result =
      "result.id BETWEEN last - span AND last AND (holes >> (last - result.id)) & 1 = 0";

  int64_t first = 0;
  int64_t last = 0;
  int64_t holes = 0;

  bool has(int64_t id) const {
    return id >= first && id <= last && (last - id >= hole_bits || (holes >> (last - id) & 1) == 0);
  }
};

// Reads the rising ranges of a finished or an unfinished run, from the first that ends at `from` or later.
class MemberRanges {
 public:
  MemberRanges(Database& database, int64_t run, int64_t from = 0);
  std::optional<MemberRange> next();

 private:
  Statement rows_;
};

// Of a finished or an unfinished run, by rising result.
std::vector<int64_t> read_results(Database& database, int64_t run);
std::vector<Member> read_members(Database& database, int64_t run);
bool is_member(Database& database, int64_t run, int64_t result);

// Takes a run's members from the journal, where they stand while it is unfinished, to their packed form.
void pack_members(Database& database, int64_t run, std::vector<Member> members, Precision precision);

}  // namespace fossilstat
