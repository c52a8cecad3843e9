#include "db/tables/tables.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/compression.h"
#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat {
namespace {

const std::string fixed_header =
    "Database,Pipeline type,Pipeline hash,PSO wall duration (ns),PSO duration (ns),Stage duration (ns),"
    "Executable name,Subgroup size";
const std::string header = fixed_header + ",VGPRs,Instructions\n";
const std::string rows =
    "a/x.foz,GRAPHICS,00000000000000a1,9,8,3,Vertex Shader,64,32,150\n"
    "a/x.foz,GRAPHICS,00000000000000a1,9,8,4,Fragment Shader,64,64,400\n"
    "a/y.foz,COMPUTE,f000000000000002,5,4,4,Compute Shader,32,24,20\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class TablesTest : public ::testing::Test {
 protected:
  ReadTable read(const std::string& text) const {
    const Path path = folder_ / "input";
    write_file(path, text);
    return read_tables({&path, 1}, catalogue_, true);
  }
  std::string exported(const std::string& text) const {
    std::string csv;
    write_csv(read(text).table, [&](std::string_view piece) { csv += piece; });
    return csv;
  }
  std::string error(const std::string& text) const {
    return error_of([&] { read(text); });
  }
  // The one shader of a log's line, as "stage: name=value ...".
  std::string described(const std::string& line) const {
    const ShaderStats shader = read(line + '\n').table.outcome(0).shaders.at(0);
    std::string text = shader.executable + ':';
    for (const auto& [name, value] : shader.statistics) {
      text += " " + name + "=" + std::visit([](const auto& each) { return fmt::to_string(each); }, value);
    }
    return text;
  }

  TemporaryFolder folder_;
  Catalogue catalogue_ = Catalogue::load();
};

TEST_F(TablesTest, ACsvFileIsTheSameHoweverItWasSaved) {
  const std::string clean = header + rows;
  const std::pair<const char*, std::string> forms[] = {
      {"clean", clean},
      {"zstd", zstd_compress(clean)},
      {"byte order mark", "\xef\xbb\xbf" + clean},
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"semicolons", "sep=;\n" + replaced(clean, ",", ";")},
      {"tabs", replaced(clean, ",", "\t")},
      {"spaces", replaced(clean, ",", " , ")},
      {"quotes", '"' + replaced(replaced(clean, ",", "\",\""), "\n", "\"\n\"") + '"'},
      {"empty rows", replaced(clean, "\n", "\n\n,,,,,,,,,\n")},
      {"empty column", replaced(clean, "\n", ",\n")},
      {"title", "Results, of Friday,,\n\n" + clean},
      {"letter case", header + to_lower(header) + replaced(rows, "GRAPHICS", "Graphics")},
      {"no-break spaces", replaced(header, " ", "\xc2\xa0") + rows},
      {"leading zeros lost", replaced(clean, "00000000000000a1", "a1")},
      {"added decimals", replaced(clean, ",150\n", ",150.00\n")},
      {"rounded duration", replaced(clean, ",9,", ",9.0E+00,")},
      {"empty archive first", fixed_header + "\n" + clean},
      {"empty archive and a title", fixed_header + ",,\nResults\n" + clean},
      {"headers repeat", header + replaced(rows, "a/y", fixed_header + "\n" + header + "a/y") + fixed_header + "\n"},
      {"columns reordered", header + rows.substr(0, rows.find("a/y")) +
                                "Instructions,Executable name,Subgroup size,VGPRs,Pipeline hash,Pipeline type,Database,"
                                "Stage duration (ns),PSO duration (ns),PSO wall duration (ns)\n"
                                "20,Compute Shader,32,24,f000000000000002,COMPUTE,a/y.foz,4,4,5\n"}};
  for (const auto& [form, text] : forms) EXPECT_EQ(exported(text), clean) << form;
}

TEST_F(TablesTest, AFaultNamesTheFileLineAndColumn) {
  const std::string clean = header + rows;
  const std::pair<std::string, const char*> faults[] = {
      {replaced(clean, "f000000000000002", "1.2E+15"), "input, line 4, column 3 (Pipeline hash): '1.2E+15'"},
      {replaced(clean, "f000000000000002", "1,2E+15"), "line 4, column 11"},
      {replaced(clean, "f000000000000002", "12E15"), "a spreadsheet has rounded it"},
      {replaced(clean, ",400", ",4.06E+09"), "line 3, column 10 (Instructions): '4.06E+09'"},
      {replaced(clean, ",64,400", ""), "line 3, column 9 (VGPRs): the row is cut short"},
      {replaced(clean, ",150", ",many"), "line 2, column 10 (Instructions): 'many' is not a whole number"},
      {replaced(clean, ",150", ",1.500"), "thousands separators"},
      {replaced(clean, ",150", ",18446744073709551616"), "at most 64 bits"},
      {replaced(clean, ",9,", ",soon,"), "line 2, column 4"},
      {replaced(replaced(clean, "VGPRs", "New"), ",24,", ",n/a,"), "line 4, column 9 (New): 'n/a' is not a number"},
      {replaced(replaced(clean, "VGPRs", "New"), ",32,150", ",n/a,150"), "the column holds text on line 2"},
      {replaced(clean, "Compute Shader", "\"Compute"), "line 4, column 7: a quote is not closed"},
      {replaced(clean, "Pipeline hash", "Id"), "line 1: the header lacks the column 'Pipeline hash'"},
      {replaced(clean, "VGPRs", "Instructions"), "the column 'Instructions' twice"},
      {rows, "line 1: this row comes before any header"},
      {zstd_compress(clean).substr(0, 40), "cut short"},
      {"\xff\xfe" + clean, "UTF-16"},
      {header + std::string(3 << 20, 'x'), "line 2: the line is longer than 1 MiB"},
      {"\x81"
       "FOSSILIZEDB",
       "'fossilstat run' replays it"},
      {"Dear reader\n", "neither Fossilize's CSV nor a shader-db log"},
      {"", "is empty"}};
  for (const auto& [text, message] : faults) EXPECT_CONTAINS(error(text), message);
}

TEST_F(TablesTest, AFileCutAtAnyLengthIsRefusedOrDoubted) {
  const std::string whole = header + rows;
  for (size_t length = 0; length < whole.size(); ++length) {
    const std::string cut = whole.substr(0, length);
    if (cut.ends_with('\n') || error(cut) != "no error") continue;
    EXPECT_EQ(read(cut).doubts.size(), 1U) << cut;
  }
}

TEST_F(TablesTest, EveryKindOfValueSurvivesExport) {
  const std::string csv =
      fixed_header +
      ",Source hash,Big,Signed,Real,Flag,Mode,Sometimes,Subgroup size\n"
      "a.foz,COMPUTE,0000000000000001,0,0,0,cs,0,0xfedcba9876543210,18446744073709551615,-3,0.187500,"
      "true,\"top, \"\"down\"\"\",7,8\n"
      "a.foz,COMPUTE,0000000000000001,0,0,0,cs,0,0x0000000000000001,0,4,2.000000,false,none,,16\n";
  EXPECT_EQ(exported(csv), csv);
  EXPECT_EQ(read(csv).table.shaders.size(), 2U);
}

TEST_F(TablesTest, AShardOrASelectionStaysOne) {
  for (const RunInfo& info :
       {RunInfo{.shard = {2, 3}}, RunInfo{.partial = true}, RunInfo{.shard = {1, 2}, .partial = true}}) {
    RunTable table = read(header + rows).table;
    table.info = info;
    std::string csv;
    write_csv(table, [&](std::string_view piece) { csv += piece; });
    const std::string mark = csv.substr(0, csv.find('\n'));
    for (const std::string& saved :
         {csv, "\xef\xbb\xbf" + replaced(csv, "\n", "\r\n"), "Title\n" + csv,
          '"' + mark + "\";;;\n" + replaced(header + rows, ",", ";"), header + rows + to_lower(mark) + ",,,,,,,,,\n"}) {
      EXPECT_EQ(read(saved).table.info.shard, info.shard) << saved;
      EXPECT_EQ(read(saved).table.info.partial, info.partial) << saved;
      EXPECT_EQ(exported(saved), csv);
    }
  }
}

TEST_F(TablesTest, OnlyAllTheShardsTogetherAreWhole) {
  const auto is_whole = [&](const std::string& shards) {
    std::string text;
    for (const std::string_view shard : split(shards, ' '))
      text += fmt::format("# Not a whole run: shard {} of its corpus\n{}{}", shard, header, rows);
    const RunInfo info = read(text).table.info;
    return !info.partial && info.shard.count == 1;
  };
  EXPECT_TRUE(is_whole("2/3 3/3 1/3"));
  for (const char* shards : {"1/3 2/3", "1/2 1/2", "1/2 2/3", "1/2 2/2 2/2", "0/0", "3/2", "1/1"})
    EXPECT_FALSE(is_whole(shards)) << shards;
}

TEST_F(TablesTest, AStatisticMayBecomeAFloat) {
  EXPECT_EQ(read(replaced(header + rows, ",150\n", ",1.500000\n")).table.columns[1].value(0), Value(1.5));
}

TEST_F(TablesTest, APathMayHoldCommas) {
  const std::string text = replaced(header + rows, "a/x.foz", "a/1, 2,3.foz");
  EXPECT_EQ(read(text).table.archives[0], "a/1, 2,3.foz");
  EXPECT_EQ(exported(exported(text)), replaced(header + rows, "a/x.foz", "\"a/1, 2,3.foz\""));
}

TEST_F(TablesTest, ANameIsNoFormula) {
  const std::string csv = exported(replaced(header + rows, "a/x.foz", "=cmd()"));
  EXPECT_CONTAINS(csv, "\n'=cmd(),");
  EXPECT_EQ(read(csv).table.archives[0], "=cmd()");
}

TEST_F(TablesTest, EachDriversLogLine) {
  const std::pair<const char*, const char*> lines[] = {
      {"s/a b.shader_test - FS shader: 7 instrs, 64 code size, 1:2 spills:fills, 3 preamble inst",
       "FS: instrs=7 code size=64 spills=1 fills=2 preamble inst=3"},
      {"s/1 - VS SIMD8 shader: 9 inst, scheduled with mode non-lifo, Promoted 4 constants, compacted 96 to 80 bytes.",
       "VS SIMD8: instructions=9 scheduled=non-lifo promoted constants=4 bytes=80"},
      {"s/1 - MESA_SHADER_COMPUTE shader: 0.312500 cvt, 5 (sy)", "MESA_SHADER_COMPUTE: cvt=0.3125 (sy)=5"},
      {"s/1 - Shader Stats: SGPRS: 8 Max Waves: 20 (CS, W32)", "CS: SGPRS=8 Max Waves=20"},
      {"s/1 - Shader Stats: Code Size: 96 DivergentLoop: 1, ParamExports: 2, (VS, W64)",
       "VS: Code Size=96 DivergentLoop=1 ParamExports=2"},
      {"s/1 - type: 4, local: 0, gpr: 5, inst: 11", "FS: local=0 gpr=5 instructions=11"},
      {"compiling...\r s/1 - FS\xc2\xa0shader: 3 inst\r\nx", "FS: instructions=3"}};
  for (const auto& [line, expected] : lines) EXPECT_EQ(described(line), expected);
}

TEST_F(TablesTest, ALogKeepsRepeatsAndSkipsOtherMessages) {
  const RunTable table = read(
                             "ATTENTION: default value of option overridden\n"
                             "s/1 - FRAG shader: 3 inst\n"
                             "s/1 - SIMD32 shader: failed to compile\n"
                             "Thread 0 took 1.25 seconds and compiled 2 shaders\n"
                             "s/1 - FRAG shader: 4 inst\n"
                             "Thread 1 took inf seconds\n"
                             "Thread 2 took 0.50 seconds\n")
                             .table;
  ASSERT_EQ(table.shaders.size(), 2U);
  EXPECT_EQ(table.columns[0].bits(1), 4U);
  EXPECT_EQ(table.info.cpu_seconds, 1.75);
}

TEST_F(TablesTest, AFaultInALogNamesItsPlace) {
  const std::string first = "s/1 - FS shader: 3 inst, 2 alu, 1 loops\n";
  EXPECT_CONTAINS(error("s/1 - FS shader: x inst, 2 alu\n"), "line 1, column 1 (instructions): 'x' is not a number");
  EXPECT_CONTAINS(error(first + "s/2 - FS shader: 3 inst, ? alu\n"), "line 2, column 2 (alu): '?' is not a number");
  EXPECT_CONTAINS(error(first + "s/2 - FS shader: 3 inst, 2\n"), "line 2, column 2 (): the line is cut short");
  EXPECT_CONTAINS(error(first + "s/2 - FS shader: 3 inst, 2 al"), "line 2: the line is cut short");
  EXPECT_CONTAINS(error("s/1 - FS shader: 3 inst, 4 inst\n"),
                  "column 2 (instructions): the line gives this statistic twice");
}

TEST_F(TablesTest, EveryReferenceLogLineIsAShader) {
  SKIP_WITHOUT_REFERENCE();
  const RunTable table = read(read_file(reference_folder() / "reference/log-lines.txt")).table;
  std::vector<size_t> counts;
  for (size_t i = 0; i < table.pipelines.size(); ++i)
    counts.push_back(table.outcome(i).shaders.at(0).statistics.size());
  EXPECT_EQ(counts, (std::vector<size_t>{13, 12, 12, 9, 17, 17, 8, 29, 18, 12}));
}

}  // namespace
}  // namespace fossilstat
