#include "ci/config/config.h"

#include <gtest/gtest.h>

#include "core/tests/support.h"

namespace fossilstat::ci {
namespace {

TEST(Config, IsFoundAboveAndAnchorsItsPaths) {
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder / "a/b");
  write_file(
      folder / "fossilstat.toml",
      "\xef\xbb\xbf"
      "corpus = 'fossils'\r\ndb = 'a/../x.db'\r\ngpu = ['Navi21', 'vega10']\r\npreload = ['libx.so', './liby.so']\r\n"
      "[env]\r\nN = 1\r\n[build]\r\ncommand = [['a'], ['b', 'c']]\r\nworker = 'w'\r\n");
  const Config config = find_config(folder / "a/b");
  EXPECT_EQ(config.corpus, std::vector{folder / "fossils"});
  EXPECT_EQ(config.database, folder / "x.db");
  EXPECT_EQ(config.gpus, (std::vector<std::string>{"navi21", "vega10"}));
  EXPECT_EQ(config.compiler.preloads, (std::vector<std::string>{"libx.so", folder / "liby.so"}));
  EXPECT_EQ(config.compiler.environment.at("N"), "1");
  EXPECT_EQ(config.build->commands, (BuildRecipe::Commands{{"a"}, {"b", "c"}}));
}

TEST(Config, NamesTheLineOfAMistake) {
  const std::pair<std::string, std::string> cases[] = {
      {"\ncorpsu = 'x'", ":2: unknown key 'corpsu'; did you mean 'corpus'?"},
      {"memory_limit = '1G'", "did you mean 'memory-limit'?"},
      {"jobs = '4'", ":1: 'jobs' must be a whole number"},
      {"corpus = [1]", "'corpus' must be text"},
      {"corpus = fossils", ":1: not valid TOML"},
      {"[build]\ncommand = 'make all'\nicd = 'x'", ":2: 'command' must be a list of words"},
      {"[build]\ncommand = ['make']", "where the built compiler is"},
      {"[build]\ncomand = ['make']", "did you mean 'command'?"},
      {std::string("\xff\xfej\0o\0", 6), "save it as UTF-8"},
      {std::string(2 << 20, '#'), "larger than"},
      {"a = " + std::string(100000, '['), "not valid TOML"},
  };
  const TemporaryFolder folder;
  for (const auto& [text, message] : cases) {
    write_file(folder / "f.toml", text);
    EXPECT_CONTAINS(error_of([&] { read_config(folder / "f.toml"); }), message);
  }
}

TEST(Config, TheExamplesSayWhereTheirCompilerIs) {
  EXPECT_CONTAINS(read_config(source_folder() / "ci/templates/mesa.toml").build->icd, "radeon_devenv_icd");
  EXPECT_EQ(read_config(source_folder() / "ci/templates/builtin.toml").build->worker, "{build}/fossilstat");
}

}  // namespace
}  // namespace fossilstat::ci
