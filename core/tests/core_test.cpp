#include <gtest/gtest.h>

#include "core/compression.h"
#include "core/digest.h"
#include "core/run_table.h"
#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat {
namespace {

TEST(Digester, TellsWherePartsEnd) {
  EXPECT_NE(Digester().add("ab").add("c").finish(), Digester().add("a").add("bc").finish());
}

TEST(Column, WidensWithoutChangingValues) {
  Column column("Cycles");
  column.set(0, uint64_t{3});
  column.set(1, int64_t{-2});
  column.set(3, 0.5);
  EXPECT_EQ(column.value(0), Value(3.0));
  EXPECT_EQ(column.value(1), Value(-2.0));
  EXPECT_FALSE(column.has(2));
  EXPECT_EQ(column.value(3), Value(0.5));
  EXPECT_FALSE(column.has(4));
  EXPECT_CONTAINS(error_of([&] { column.set(4, std::string("x")); }), "text for some shaders");
}

TEST(InputStream, ReadsZstdThatStartsWithASkippableFrame) {
  const TemporaryFolder folder;
  write_file(folder / "a.zst", std::string("\x50\x2a\x4d\x18\1\0\0\0?", 9) + zstd_compress("text"));
  std::string text(16, '\0');
  text.resize(InputStream(folder / "a.zst").read(text.data(), text.size()));
  EXPECT_EQ(text, "text");
}

TEST(Text, KeepsUsersWordsHarmless) {
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9b\xc3\xa9"), "a\\x1b[2J\\x9b\xc3\xa9");
  const std::string word = "it's $(here) `now`";
  EXPECT_EQ(run_command({{"sh", "-c", "printf %s " + shell_quote(word)}}).out, word);
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> names = {"Instrs", "CodeSize"};
  EXPECT_EQ(suggestion("instr", names), "; did you mean 'Instrs'?");
  EXPECT_EQ(suggestion("Latency", names), "");
}

std::string read_stream(const Path& path) {
  InputStream stream(path);
  std::string bytes;
  std::string buffer(1000, '\0');
  while (const size_t count = stream.read(buffer.data(), buffer.size())) bytes.append(buffer, 0, count);
  return bytes;
}

TEST(InputStream, ReadsPlainAndCompressedAlikeAndNoticesACut) {
  const TemporaryFolder folder;
  std::string text;
  for (uint64_t i = 0; i < 50000; ++i) text += std::to_string(i * i * i);
  const std::string frame = zstd_compress(text);
  write_file(folder / "plain", text);
  write_file(folder / "two", frame + frame);
  write_file(folder / "cut", frame.substr(0, frame.size() - 5));
  EXPECT_TRUE(read_stream(folder / "plain") == text);
  EXPECT_TRUE(read_stream(folder / "two") == text + text);
  EXPECT_CONTAINS(error_of([&] { read_stream(folder / "cut"); }), "cut short");
}

TEST(Command, ReportsOutputStatusAndAMissingProgram) {
  const CommandResult result = run_command(
      {.arguments = {"sh", "-c", "cat; echo $WORD >&2; exit 3"}, .environment = {{"WORD", "two"}}, .input = "one"});
  EXPECT_EQ(result.out, "one");
  EXPECT_EQ(result.err, "two\n");
  EXPECT_EQ(result.status, 3);
  EXPECT_CONTAINS(error_of([] { run_command({{"no-such-program"}}); }), "cannot run no-such-program");
}

}  // namespace
}  // namespace fossilstat
