#include <gtest/gtest.h>

#include <random>

#include "core/tests/support.h"
#include "db/tables/tables.h"

namespace fossilstat {
namespace {

RunTable table_of_log(const std::string& text) {
  const TemporaryFolder folder;
  const Path path = folder / "a.log";
  write_file(path, text);
  return read_tables({&path, 1}, Catalogue::load()).table;
}

std::string csv_of(const RunTable& table) {
  std::string csv;
  write_csv(table, [&](std::string_view piece) { csv += piece; });
  return csv;
}

const std::string plain_log =
    "s/a.shader_test - FS SIMD8 shader: 12 inst, 0:1 spills:fills, compacted 90 to 64 bytes.\n"
    "s/b.shader_test - Shader Stats: SGPRS: 24 Code Size: 412 (PS, W64)\n"
    "s/c.shader_test - type: 4, local: 0, gpr: 12\n"
    "Thread 0 took 1.50 seconds and compiled 3 shaders\n";

TEST(Log, ReadsTheSameWithTerminalCodesAnywhere) {
  const std::vector<std::string> codes = {
      "\x1b[0m",           "\x1b[1;38;5;208m",        "\x1b[m\x1b[K", "\x1b(B", "\x1b[m\x0f", "\x1b[?25l",
      "\x1b]0;a: title\a", "\x1b]8;;file:///x\x1b\\", "x\b",          "\x1b="};
  const std::string expected = csv_of(table_of_log(plain_log));
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::string saved;
    for (const char letter : plain_log) saved += (random() % 8 == 0 ? codes[random() % codes.size()] : "") + letter;
    const RunTable table = table_of_log(saved);
    ASSERT_EQ(csv_of(table), expected) << testing::PrintToString(saved);
    ASSERT_EQ(table.info.cpu_seconds, 1.5);
  }
}

TEST(Log, LosesNoLineToAProgressReport) {
  const std::string expected = csv_of(table_of_log(plain_log));
  for (const std::string between : {"\r\n", "\r\x1b[0m\n", "\n3/9\r", "\n3/9\r\x1b[K", "\r3/9\r4/9\n", "\r",
                                    "\n3/9\x1b[2K\x1b[1G", "\n[ 3/9]\b\b\b\b\b\b"}) {
    std::string saved;
    for (const char letter : "\n" + plain_log) saved += letter == '\n' ? between : std::string(1, letter);
    EXPECT_EQ(csv_of(table_of_log(saved)), expected) << testing::PrintToString(between);
  }
}

TEST(Log, NumbersNouveausStagesAsMesaDoes) {
  std::string log;
  for (const char type : std::string("012345")) log += std::string("s/a - type: ") + type + ", local: 0, gpr: 4\n";
  const RunTable fresh = table_of_log(log);
  std::string stages;
  for (const ShaderRow& shader : fresh.shaders) stages += fresh.executables[shader.executable] + " ";
  EXPECT_EQ(stages, "VS TCS TES GS FS CS ");
  EXPECT_FALSE(with_mended_stages(fresh));

  RunTable stored = fresh;
  stored.executables = {};
  for (const char* name : {"VS", "FS", "GS", "TCS", "TES", "CS"}) stored.executables.intern(name);
  for (ShaderRow& shader : stored.shaders) shader.subgroup_size = 0;
  EXPECT_EQ(csv_of(with_mended_stages(stored).value()), csv_of(fresh));
  EXPECT_FALSE(with_mended_stages(table_of_log("s/a - FS shader: 3 inst, 4 gprs\n")));
}

}  // namespace
}  // namespace fossilstat
