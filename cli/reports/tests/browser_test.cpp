#include <fmt/core.h>
#include <unistd.h>

#include <random>

#include "cli/reports/tests/reports_fixture.h"

namespace fossilstat {
namespace {

// What a test's script can use. It reports with say().
constexpr std::string_view page_driver = R"js(
  const said = document.body.appendChild(document.createElement("output"));
  const say = (...parts) => said.append(parts.join(" ") + "\n");
  const find = (selector) => document.querySelector(selector);
  const click = (selector) => find(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const enter = (selector, value) => Object.assign(find(selector), { value }).dispatchEvent(new Event("input"));
  const state = () => say(find("#count").textContent, find("#shader-table tbody th")?.textContent);
)js";

class ReportInChromium : public ReportCommands {
 protected:
  void SetUp() override {
    if (run_command({{"sh", "-c", "command -v chromium"}}).status != 0) GTEST_SKIP() << "chromium is not in $PATH";
  }

  // Opens the report on the two files, runs `script` in it, and returns what that said.
  std::string drive(const std::string& script) const {
    output({"report", "before.csv", "after.csv", "-o", "report.html"});
    write_file(folder_ / "driven.html",
               fmt::format("{}<script>{{{}{}}}</script>", file("report.html"), page_driver, script));
    Words words = {"timeout",
                   "120",
                   "chromium",
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--user-data-dir=profile",
                   "--dump-dom",
                   "file://" + (folder_ / "driven.html").native()};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    const CommandResult result = run_command({.arguments = words, .folder = folder_.path()});
    const size_t tag = result.out.rfind("<output>");
    if (tag == std::string::npos) return result.err;
    const size_t start = result.out.find('>', tag) + 1;
    return result.out.substr(start, result.out.rfind("</output>") - start);
  }
};

TEST_F(ReportInChromium, SortsFiltersAndKeepsNamesAsText) {
  for (const char* name : {"before.csv", "after.csv"}) {
    std::string text = file(name);
    for (size_t at = 0; (at = text.find("teapot")) != std::string::npos;) text.replace(at, 6, "</script><img src=x>");
    write_file(folder_ / name, text);
  }
  EXPECT_EQ(drive(R"js(
    say(document.images.length, performance.getEntriesByType("resource").length);
    state(); say(find("#shader-table tbody td:nth-child(3)").textContent);
    click("#shader-table th:nth-child(3)"); state();
    click("#shader-table th:nth-child(3)"); enter("#measure", "absolute"); state();
    enter("#search", "E500 gs"); state();
    click("#heat-map tbody tr:nth-child(2) td:nth-child(6)"); state();
    click("#plots figure:nth-child(2) rect.good"); state();
    click("#shader-table tbody tr:nth-child(2) button"); say(find("#chosen code").textContent);
    enter("#search", "nothing"); state();
  )js"),
            "0 0\n"
            "1–5 of 5 games/cave/7c00000000000002/cs\n+25.00%20 → 25\n"
            "1–5 of 5 demos/&lt;/script&gt;&lt;img src=x&gt;/00000000000000a1/vs\n"
            "1–5 of 5 games/cave/00000000000000a1/fs\n"
            "1–1 of 1 demos/&lt;/script&gt;&lt;img src=x&gt;/e500000000000004/vs_gs\n"
            "1–3 of 3 games/cave/00000000000000a1/vs\n"
            "1–2 of 2 demos/&lt;/script&gt;&lt;img src=x&gt;/00000000000000a1/vs\n"
            "fossilstat diff before.csv after.csv games/cave/00000000000000a1/vs\n"
            "No shader fits \n");
}

TEST_F(ReportInChromium, Holds75000ShadersInUnderTenMegabytesAndDrawsAPageOfThem) {
  constexpr int statistics = 20;
  std::string before = "Database,Pipeline hash,Executable name";
  for (int i = 0; i < statistics; ++i) before += fmt::format(",S{}", i);
  std::string after = before;
  std::mt19937 random(6);
  for (uint64_t shader = 0; shader < 75'000; ++shader) {
    const std::string name = fmt::format("\napp{}.foz,{:016x},fragment", shader % 300, shader);
    before += name;
    after += name;
    for (int i = 0; i < statistics; ++i) {
      const uint64_t value = 10 + random() % (i < 5 ? 20'000 : 200);
      before += ',' + std::to_string(value);
      after += ',' + std::to_string(shader == 0x12345 ? value * 3 : value + 1 + random() % (value / 10));
    }
  }
  write_file(folder_ / "before.csv", before + '\n');
  write_file(folder_ / "after.csv", after + '\n');
  EXPECT_EQ(
      drive(R"js(state(); click("#next"); say(find("#count").textContent, find("#shader-table tbody").rows.length))js"),
      "1–100 of 75,000 app165/0000000000012345/fs\n101–200 of 75,000 100\n");
  EXPECT_LT(file("report.html").size(), 10'000'000U);
}

}  // namespace
}  // namespace fossilstat
