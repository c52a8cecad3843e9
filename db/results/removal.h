#pragma once

#include "db/results/run_record.h"

namespace fossilstat {

// Removes runs in two steps, so that a run that replaces another can take over its results in between. Both steps
// belong in one write transaction.
class RunRemoval {
 public:
  explicit RunRemoval(Database& database) : database_(database) {}

  // Takes the run and frees its name.
  void remove(int64_t run);
  // Takes results out of an unfinished run, and deletes those that no other run has.
  void withdraw(int64_t run, std::vector<int64_t> results);
  // Deletes what only the removed runs used, and shrinks the file.
  void sweep();

 private:
  void spare_results_of(int64_t run);
  bool erase_unused();  // whether one had listings
  void sweep_names_and_listings(bool had_listings);

  Database& database_;
  std::vector<int64_t> doomed_;  // results
};

}  // namespace fossilstat
