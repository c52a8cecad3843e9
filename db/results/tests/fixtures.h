#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "core/tests/support.h"
#include "core/text.h"
#include "db/results/sqlite.h"
#include "db/results/store.h"

namespace fossilstat {

inline Outcome compiled_with(uint64_t instructions) {
  return {.shaders = {{"vertex", 64, {{"Instructions", instructions}}, {}, 7}}, .wall_ns = 900, .duration_ns = 800};
}

// The rows of a query, as "a|b\n".
inline std::string query(const Store& store, const std::string& sql, int columns = 1) {
  std::string text;
  for (Statement rows(store.database(), sql); rows.next();) {
    for (int i = 0; i < columns; ++i) text += rows.text(i) + (i + 1 == columns ? "\n" : "|");
  }
  return text;
}

class StoreTest : public testing::Test {
 protected:
  TemporaryFolder folder_;
  Store store_{folder_ / "test.db", Store::Access::Create};
};

}  // namespace fossilstat
