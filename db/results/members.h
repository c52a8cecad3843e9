#pragma once

#include <span>

#include "core/outcome.h"
#include "db/results/run_record.h"

namespace fossilstat {

// A result's place in one run.
struct Member {
  int64_t result = 0;
  std::string timing;  // its durations in that run, packed
};

std::string pack_timing(const Outcome& outcome);
// Sets the durations of `outcome` and of as many shaders as it has.
void unpack_timing(std::string_view timing, Outcome& outcome);

// Of a finished or an unfinished run, by rising result.
std::vector<Member> read_members(Database& database, int64_t run);
bool is_member(Database& database, int64_t run, int64_t result);

// Takes a run's members from the journal, where they stand while it is unfinished, to their packed form.
void pack_members(Database& database, int64_t run, std::vector<Member> members);

}  // namespace fossilstat
