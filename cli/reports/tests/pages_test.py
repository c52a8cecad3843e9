"""The HTML report and the dashboard, used in Chromium with a mouse and a keyboard: pages_test.py BUILD_FOLDER."""
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest
from typing import Any

from browser import Browser

BUILD = pathlib.Path(sys.argv.pop(1)).absolute()
DATA = pathlib.Path(__file__).absolute().parent / "data"
MARKUP = "</script><img src=x>&#?='"
# Instructions after, of shaders that had 100.
APPLICATIONS = {"mild": [120, 120], "wild": [400], "mixed": [50, 70, 93, 110], MARKUP: [101],
                "many": list(range(101, 161))}
# What is wider than the window, or has to be scrolled sideways.
CUT_OFF = """[...document.body.querySelectorAll(":not(svg *, select, option)")].filter((each) =>
    each.getBoundingClientRect().right > document.documentElement.clientWidth + 1 ||
    (each.scrollWidth > each.clientWidth + 2 && each.clientWidth > 0)).map((each) => each.outerHTML.slice(0, 80))"""


class Pages(unittest.TestCase):
    folder: pathlib.Path
    browser: Browser

    @classmethod
    def fossilstat(cls, *words: object, status: int = 0) -> str:
        environment = {**os.environ, "FOSSILSTAT_DB": "fossilstat.db", "FOSSILSTAT_CACHE": str(BUILD / "test-cache")}
        result = subprocess.run([BUILD / "fossilstat", *map(str, words)], cwd=cls.folder, env=environment,
                                capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    @classmethod
    def write_table(cls, name: str, rows: list[tuple[str, int, int]]) -> None:
        lines = [f"{app}.foz,{index + 1:016x},fragment,{instructions},{instructions * 4},{waves}\n"
                 for index, (app, instructions, waves) in enumerate(rows)]
        header = "Database,Pipeline hash,Executable name,Instructions,Code size,Subgroups per SIMD\n"
        (cls.folder / name).write_text(header + "".join(lines))

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

        for name, debug in ("default", ""), ("nosched", "nosched"):
            cls.fossilstat("run", name, BUILD / "samples/lighting.foz", "--compiler", "radv", "-j1", "--keep-asm",
                           "--env", f"ACO_DEBUG={debug}")
        cls.fossilstat("report", "default", "nosched", "-o", "radv.html")

        shaders = [(app, count) for app, counts in APPLICATIONS.items() for count in counts]
        cls.write_table("before.csv", [(app, 100, 20) for app, _ in shaders])
        cls.write_table("after.csv", [(app, count, 24 if app == "mild" else 20) for app, count in shaders])
        cls.fossilstat("report", "before.csv", "after.csv", "-o", "tables.html")
        cls.fossilstat("report", DATA / "before.log", DATA / "after.log", "-o", "logs.html")

        for night in range(1, 31):
            cls.write_table("night.csv", [("game", 1000 if night < 10 else 900 if night < 30 else 945, 20)])
            cls.fossilstat("import", f"n{night}", "night.csv", "--branch", "main", "--gpu", "navi21", "--commit",
                           f"c{night}", "--date", f"2026-01-{night:02}", "--db", "nights.db")
            if night in (1, 10, 29, 30):
                cls.fossilstat("gate", "passed:main", f"n{night}", "--first-passes", "--html", "gate.html", "--db",
                               "nights.db", status=int(night == 30))
        cls.fossilstat("history", "--html", "dashboard.html", "--db", "nights.db")

    def setUp(self) -> None:
        self.browser.window(1400)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertLessEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def open(self, page: str) -> None:
        self.browser.open(f"{self.folder.as_uri()}/{page}")

    def each(self, selector: str, member: str = "textContent") -> Any:
        return self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.{member})")

    def names(self) -> Any:
        return self.each(".shader code")

    def instructions(self) -> Any:
        return self.each(".shader [data-label=Instrs] span")

    def sort_by(self, heading: str, table: str = "#shader-table") -> None:
        self.browser.click(f"{table} thead th:nth-child({self.each(f'{table} thead th').index(heading) + 1}) button")

    def wait_for_diff(self, rank: int) -> None:
        self.browser.wait_for(f"document.querySelector('.open .rank')?.textContent === '{rank}'")

    def open_row(self, rank: int) -> None:
        self.browser.click("#" + self.each(".shader button", "id")[rank - 1])
        self.wait_for_diff(rank)

    def switch(self, name: str) -> None:
        self.browser.click(f"#{name}")
        self.browser.wait_for(f"document.getElementById('{name}').checked && location.hash.includes('{name}=1')")

    def tab_to(self, selector: str) -> None:
        for _ in range(150):
            self.browser.press("Tab")
            if self.browser.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        self.fail(f"Tab never reaches {selector}")

    def assert_diff_is_that_of(self, name: str, *options: str) -> None:
        lines = self.fossilstat("diff", "default", "nosched", name, *options).partition("\n+++ ")[2].splitlines()[1:]
        for kind, mark in ("removed", "-"), ("added", "+"):
            self.assertEqual(self.each(f"#diff .{kind}"), [line[1:] for line in lines if line[0] == mark])

    def test_any_row_of_any_sort_opens_its_diff_in_place(self) -> None:
        self.open("radv.html")
        self.assertEqual(self.each(".shader .tag"), [])
        for statistic, rank in ("Latency", 1), ("SClause", 1), ("Latency", 7):
            self.sort_by(statistic)
            self.open_row(rank)
            self.assertEqual(self.each(".open + tr #diff-title"), [f"{rank}. {self.names()[rank - 1]}"])
            self.assertEqual(self.each(".shader [aria-expanded=true] .rank"), [str(rank)])
            self.assert_diff_is_that_of(self.names()[rank - 1])
        self.open_row(1)
        self.assertEqual(self.fossilstat("diff", "default", "nosched", "--worst", "Latency").split()[0],
                         self.names()[0])

    def test_a_diff_has_two_layouts_two_ways_to_compare_and_other_listings(self) -> None:
        self.open("radv.html#shaders?sort=Latency")
        self.open_row(1)
        name = self.names()[0]
        changed = len(self.each("#diff .added"))
        self.switch("ignore")
        self.assertIn(len(self.each("#diff .added")), range(1, changed))
        self.assert_diff_is_that_of(name, "-i")
        self.switch("split")
        self.assertLess(max(self.each("#diff .removed", "offsetLeft")), min(self.each("#diff .added", "offsetLeft")))
        self.assert_diff_is_that_of(name, "-i")
        self.switch("whole")
        self.assertEqual(self.each("#diff .gap"), [])
        self.assertEqual(self.each("#listing option", "value"), ["spirv", "nir", "aco", "asm"])
        self.browser.evaluate("document.getElementById('listing').focus()")
        self.browser.press("S")
        self.browser.wait_for("document.getElementById('diff-command').textContent.includes('--listing spirv')")
        self.assertEqual(self.each("#diff-status"), ["This listing is the same in both runs."])

    def test_an_address_and_back_restore_the_controls_with_the_table(self) -> None:
        def view() -> Any:
            return [self.each("#filters > *", "value"), self.each("[aria-sort]"), self.names(), self.each("#diff")]

        self.open("radv.html")
        views = [view()]
        self.browser.press("/", "f", "s")
        views.append(view())
        self.sort_by("Latency")
        views.append(view())
        self.open_row(2)
        views.append(view())
        self.switch("split")
        views.append(view())
        self.assertEqual(len({json.dumps(each) for each in views}), 5)
        self.assertTrue(all("fs" in name for name in self.names()))
        address = self.browser.evaluate("location.href")
        for earlier in reversed(views[:-1]):
            self.browser.evaluate("""new Promise((done) => {
                addEventListener("popstate", () => setTimeout(done), {once: true});
                history.back();
            })""")
            self.assertEqual(view(), earlier)
        self.browser.open(address)
        self.wait_for_diff(2)
        self.assertEqual(view(), views[-1])
        self.assertLess(self.each(".open", "getBoundingClientRect().top")[0], 100)

    def test_a_cell_or_a_bar_leads_to_its_own_shaders(self) -> None:
        self.open("tables.html")
        self.browser.click("#heat-map a.good[href*='mixed'][href*='Instrs']")
        self.assertEqual(self.instructions(), ["-50.00%", "-30.00%", "-7.00%"])
        self.browser.click("#heat-map a.good[href*='MaxWaves']")
        self.assertEqual([name[:5] for name in self.names()], ["mild/", "mild/"])
        self.browser.click("#plots a[aria-label='Instrs: 1 shader helped by 20% to 50%']")
        self.assertEqual(self.instructions(), ["-30.00%"])
        for label in self.each("#plots a:not([aria-label^=CodeSize])", "ariaLabel"):
            self.browser.click(f"#plots a[aria-label='{label}']")
            self.assertEqual(len(self.names()), int(label.split()[1]), label)

    def test_applications_sort_by_any_heading(self) -> None:
        self.open("tables.html")
        self.assertEqual(self.each("#heat-map tbody th")[:3], ["many", "mixed", "mild"])
        worst_first = ["wild", "many", "mild", MARKUP, "mixed"]
        for heading, expected in (("Instrs", worst_first), ("Instrs", worst_first[::-1]),
                                  ("Application", sorted(APPLICATIONS))):
            self.sort_by(heading, "#heat-map")
            self.assertEqual(self.each("#heat-map tbody th"), expected)

    def test_a_larger_change_has_a_stronger_shade_and_none_depends_on_colour(self) -> None:
        self.open("tables.html")
        shades, marks = [], []
        for app in "mixed", "mild", "wild":
            link = f"document.querySelector(`#heat-map a[href*={app}][href*=Instrs]`)"
            colour = self.browser.evaluate(f"getComputedStyle({link}.parentElement).backgroundColor")
            shades.append(float(colour.rstrip(")").split(",")[3]))
            marks.append(self.browser.evaluate(f"getComputedStyle({link}, '::after').content").split()[-1])
        self.assertGreater(shades[2], shades[1] + 0.2)
        self.assertEqual(marks, ['better"', 'worse"', 'worse"'])

    def test_nothing_is_cut_off_in_a_narrow_window(self) -> None:
        self.browser.window(800)
        for page in "tables.html", "logs.html", "gate.html", "dashboard.html", "radv.html#shaders?split=1":
            self.open(page)
            if page.startswith("radv"):
                self.open_row(1)
            self.browser.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
            self.assertEqual(self.browser.evaluate(CUT_OFF), [], page)

    def test_the_keyboard_alone_reaches_bars_cells_headings_and_diffs(self) -> None:
        self.open("tables.html")
        self.tab_to("#plots a[aria-label^=Instrs]")
        self.browser.press("ArrowRight", "Enter")
        self.assertEqual(self.instructions(), ["-30.00%"])
        self.open("tables.html#applications")
        self.tab_to("#heat-map tbody a")
        self.browser.press("ArrowRight", "ArrowDown", "Enter")
        self.assertEqual(self.instructions(), ["-50.00%", "-30.00%", "-7.00%"])

        self.open("radv.html#shaders")
        self.tab_to("#sort-0")
        self.browser.press("Enter")
        self.assertEqual(self.names(), sorted(self.names()))
        self.tab_to(".shader button")
        for keys, rank in (["ArrowDown", "Enter"], 2), (["j"], 3), (["k"], 2):
            self.browser.press(*keys)
            self.wait_for_diff(rank)
        self.tab_to("#close-diff")
        self.browser.press("Escape")
        self.assertEqual((self.each("#diff"), self.each(":focus .rank")), ([], ["2"]))

    def test_only_one_page_of_rows_is_drawn_and_the_next_diff_turns_it(self) -> None:
        self.open("tables.html")
        self.open_row(50)
        self.browser.press("j")
        self.wait_for_diff(51)
        self.assertEqual(self.each("#count"), ["51–68 of 68 shaders."])
        self.browser.click("#previous-page")
        self.assertEqual(len(self.names()), 50)

    def test_names_stay_text_in_the_page_its_address_and_its_commands(self) -> None:
        self.open("tables.html")
        self.browser.click("#heat-map th a[href*=img]")
        self.open_row(1)
        self.browser.open(self.browser.evaluate("location.href"))
        self.wait_for_diff(1)
        self.assertEqual((self.names(), self.each("img")), ([f"{MARKUP}/0000000000000008/fs"], []))
        command = self.each("#diff-command")[0].replace("fossilstat", '"$0"', 1) + " --no-asm"
        shown = subprocess.check_output(["sh", "-c", command, BUILD / "fossilstat"], cwd=self.folder, text=True)
        self.assertEqual(shown.splitlines()[0], self.names()[0])

    def test_the_report_opens_with_its_verdict_the_commit_block_and_the_groups(self) -> None:
        self.open("radv.html")
        self.assertRegex(self.each("#headline")[0], r"Latency.*got worse; and nothing stopped compiling\.$")
        self.assertEqual(self.each("main :is(header, section)", "id")[:3], ["verdict", "commit", "groups"])
        self.browser.evaluate("navigator.clipboard.writeText = async (text) => window.copied = text")
        self.browser.click("#commit button")
        self.assertEqual(self.browser.evaluate("copied"),
                         self.fossilstat("report", "default", "nosched", "--format", "commit"))
        group = json.loads(self.fossilstat("explain", "default", "nosched", "--json"))["groups"][0]
        self.browser.click("#groups li > a")
        self.browser.wait_for("document.querySelector('#diff .line')")
        self.assertCountEqual(self.names(), group["members"])
        self.assertEqual(self.each(".open code"), [group["example"]])

        self.open("logs.html")
        self.assertIn("total instructions in shared programs", self.each("#commit pre")[0])
        self.open("gate.html")
        self.assertRegex(self.each("#gate")[0], r"The gate failed\s+failed Instrs \(total\) 900 -> 945")

    def test_a_shader_that_execute_flagged_is_marked_and_says_why(self) -> None:
        name = "mixed/0000000000000005/fs"
        alarms = json.dumps([[name, {"finding": "differs", "reason": "a store", "detail": "lane 3"}]])
        page = (self.folder / "tables.html").read_text().replace('"alarm-data">[]', f'"alarm-data">{alarms}')
        (self.folder / "flagged.html").write_text(page)
        self.open("flagged.html#shaders?only=flagged")
        self.open_row(1)
        self.assertEqual((self.names(), self.each(".shader .tag")), ([name], ["differs"]))
        self.assertEqual(self.each("#diff-alarm > *"), ["The new code gives other results: a store", "lane 3"])

    def test_the_dashboard_leads_with_the_failure_and_has_one_row_for_each_step(self) -> None:
        self.open("dashboard.html")
        self.assertEqual(self.each("article h2 > *"), ["Failed", "main, radv, navi21"])
        self.assertIn("Instrs (total) 900 -> 945 (+5.00%), limit 0.5%", self.each(".reasons li", "innerText")[0])
        tops = [self.each(part, "getBoundingClientRect().top")[0] for part in (".reasons", "figure", ".rows")]
        self.assertEqual(tops, sorted(tops))
        self.assertLess(tops[1], 450)
        self.assertEqual(self.each(".rows summary time"), ["2026-01-30", "2026-01-10"])

        self.browser.click("a.step.good .mark")
        self.browser.wait_for("document.querySelector('.rows [open]')")
        self.assertIn("game/0000000000000001/fs: 1000 -> 900", self.each(".rows [open] pre", "innerText")[0])
        self.browser.click(".rows summary")
        self.assertEqual(self.browser.evaluate("location.hash"), "#main-radv-navi21-step-2026-01-30")
        self.browser.evaluate("history.back()")
        self.browser.wait_for("document.querySelector('.rows [open] time')?.textContent === '2026-01-10'")
        self.open("dashboard.html#main-radv-navi21-step-2026-01-30")
        self.assertEqual(self.each(".rows [open] time"), ["2026-01-30"])


if not shutil.which("chromium"):
    print("chromium is not in $PATH")
    sys.exit(77)
unittest.main()
