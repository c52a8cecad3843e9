#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

constexpr std::pair<const char*, int> public_views[] = {
    {"runs", 20}, {"pipelines", 8}, {"shaders", 7}, {"statistics", 8}, {"totals", 4}};

class OldStore : public testing::Test {
 protected:
  OldStore() {
    Database database(path_, true);
    database.execute(read_file(source_folder() / "db/results/tests/data/version_1.sql"));
    database.use_write_ahead_log();
    content_ = content_of(database);
  }

  static std::string content_of(Database& database) {
    std::string text;
    for (const auto& [view, columns] : public_views) {
      for (Statement rows(database, std::string("SELECT * FROM ") + view); rows.next();) {
        for (int i = 0; i < columns; ++i) text += rows.text(i) + "|";
      }
    }
    return text;
  }

  void expect_everything(const Store& store) const {
    EXPECT_EQ(content_of(store.database()), content_);
    EXPECT_EQ(query(store, "SELECT name, finished, passed_gate FROM runs ORDER BY date", 3),
              "monday|1|1\ntuesday|1|0\nimported|1|\ncut|0|\n");
    EXPECT_EQ(store.get("monday").tags.labels, std::vector<std::string>{"nightly"});
    EXPECT_CONTAINS(store.assembly("monday", {"game.foz", 0xedf4bd703e6d3b78}).at(0), "v_add_nc_u32_e32 v1, 1, v1");
    const Outcome imported = store.load("imported", true).outcome(0);
    EXPECT_EQ(std::tuple(imported.wall_ns, imported.duration_ns, imported.shaders.at(0).duration_ns),
              std::tuple(1234567U, 1234001U, 987654U));
    EXPECT_EQ(store.load("monday", true).wall_ns.at(0), 3187907U);
    EXPECT_EQ(store.get("cut").shader_count, 1U);
  }

  TemporaryFolder folder_;
  Path path_ = folder_ / "old.db";
  std::string content_;
};

TEST_F(OldStore, OpensWithEveryRunVerdictAndListingAndTakesMore) {
  expect_everything(Store(path_, Store::Access::Read));
  Store store(path_, Store::Access::Write);
  expect_everything(store);
  RunTable again = store.load("imported", true);
  again.info.name = "again";
  store.import(again, false);
  store.remove(std::vector<std::string>{"again"});
  expect_everything(store);
  EXPECT_EQ(query(store, "PRAGMA integrity_check"), "ok\n");
}

TEST_F(OldStore, OpensWhereItCannotBeWritten) {
  using std::filesystem::perms;
  const std::string bytes = read_file(path_);
  permissions(path_, perms::owner_read);
  permissions(folder_.path(), perms::owner_read | perms::owner_exec);
  const pid_t child = fork();
  if (child == 0) {
    // Root may write anything until it gives up its capabilities.
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, 2> none{};
    EXPECT_EQ(syscall(SYS_capset, &header, none.data()), 0);
    const auto read_and_write = [&] {
      Store store(path_, Store::Access::Write);
      expect_everything(store);
      store.record_verdict("tuesday", true);
    };
    EXPECT_CONTAINS(error_of(read_and_write), "read-only");
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  permissions(folder_.path(), perms::owner_all);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(read_file(path_) == bytes);
}

}  // namespace
}  // namespace fossilstat
