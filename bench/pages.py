"""The HTML pages in Chromium: their speed at full size, the report's diffs, and what axe-core finds."""
import contextlib
import pathlib
import random
import statistics
import time

from browser import Browser
from harness import Bench, agree, row, seconds

# Resolves once what was drawn is on the screen.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def write_changed_shaders(bench: Bench, shaders: int, columns: int) -> None:
    """Every statistic of every shader changes, which is the most that a page has to hold."""
    draw = random.Random(6).randrange
    header = "Database,Pipeline hash,Executable name," + ",".join(f"S{column}" for column in range(columns))
    with open(bench.scratch / "before.csv", "w") as before, open(bench.scratch / "after.csv", "w") as after:
        for file in before, after:
            print(header, file=file)
        for shader in range(shaders):
            name = f"app{shader % 300}.foz,{draw(2**64):016x},fragment"
            values = [draw(10, 20_000 if column < 5 else 200) for column in range(columns)]
            print(name, *values, sep=",", file=before)
            print(name, *(value + 1 + draw(value // 10) for value in values), sep=",", file=after)


def megabytes(page: pathlib.Path) -> str:
    return f"{page.stat().st_size / 1e6:.1f} MB"


def processor_time(browser: Browser) -> float:
    """Of the page's own thread since it was opened, which other work on the machine hardly changes."""
    metrics = browser.call("Performance.getMetrics")["metrics"]
    return next(float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")


def speed(bench: Bench) -> None:
    shaders, columns = 75_000, 20
    write_changed_shaders(bench, shaders, columns)
    page = bench.scratch / "report.html"
    bench.ours("report", "before.csv", "after.csv", "-o", page)
    openings, sorts, opening_work, sort_work = [], [], [], []
    with contextlib.closing(Browser(bench.scratch / "profile")) as browser:
        browser.window(1400)
        browser.call("Performance.enable", timeDomain="threadTicks")
        for repeat in range(bench.repeats):
            browser.open(page.as_uri())
            openings.append(browser.evaluate(f"{PAINTED}.then(() => performance.now())") / 1000)
            opening_work.append(processor_time(browser))
            start = time.perf_counter()
            browser.evaluate(f"document.getElementById('sort-{2 + repeat % (columns - 1)}').click(); {PAINTED}")
            sorts.append(time.perf_counter() - start)
            sort_work.append(processor_time(browser) - opening_work[-1])
            agree("the shaders", browser.evaluate("document.getElementById('count').textContent"),
                  f"1–50 of {shaders:,} shaders.")
    row(f"Opening a report of {shaders:,} changed shaders and {columns} statistics",
        seconds(statistics.median(openings)), f"its CPU time: {seconds(statistics.median(opening_work))}",
        megabytes(page))
    row("Sorting them", seconds(statistics.median(sorts)), f"its CPU time: {seconds(statistics.median(sort_work))}", "")


def despite_bad_news(bench: Bench, *words: object) -> None:
    bench.time(["sh", "-c", '"$@" || [ $? = 1 ]', "sh", *bench.command(*words)])


def nosched_report(bench: Bench, corpus: pathlib.Path) -> pathlib.Path:
    page = bench.scratch / "report.html"
    for name, debug in ("default", ""), ("nosched", "nosched"):
        despite_bad_news(bench, "run", name, corpus, "--compiler", "radv", "-j", bench.jobs, "--env",
                         f"ACO_DEBUG={debug}")
    bench.ours("report", "default", "nosched", "-o", page)
    return page


def diffs_row(browser: Browser, page: pathlib.Path) -> None:
    browser.open(page.as_uri())
    lacking = browser.evaluate("""Math.min(...data.statistics.map(({ name }) =>
        listedShaders({ ...currentView(), only: "hurt", sort: name }).findIndex(({ diff }) => diff < 0))
        .filter((rank) => rank >= 0), shaders.length)""")
    having, changed = browser.evaluate("[diffCount, data.affected]")
    reach = "every hurt shader" if lacking == changed else f"the {lacking:,} most hurt of each statistic"
    row("Diffs in the report of `ACO_DEBUG=nosched`", f"{having:,} of {changed:,} shaders", "",
        f"{reach}, in {megabytes(page)}")


def diffs(bench: Bench) -> None:
    page = nosched_report(bench, bench.path("corpus"))
    with contextlib.closing(Browser(bench.scratch / "profile")) as browser:
        diffs_row(browser, page)


def failed_dashboard(bench: Bench) -> pathlib.Path:
    for night, run in enumerate(["default", "nosched"], 1):
        bench.ours("export", run, "-o", "night.csv")
        bench.ours("import", f"night{night}", "night.csv", "--branch", "main", "--date", f"2026-01-0{night}")
        despite_bad_news(bench, "gate", "passed:main", f"night{night}", "--first-passes")
    bench.ours("history", "--html", "dashboard.html")
    return bench.scratch / "dashboard.html"


def axe_row(browser: Browser, page: pathlib.Path, axe: str) -> None:
    impacts: dict[str, str] = {}  # by rule
    for width, dark in (1400, False), (1400, True), (800, False), (800, True):
        browser.window(width, dark=dark)
        browser.open(page.as_uri())
        browser.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        browser.press("j")
        browser.wait_for("document.querySelector('#diff') || !document.querySelector('#shaders')")
        browser.evaluate(axe)
        impacts.update(browser.evaluate("""axe.run({ resultTypes: ["violations"] })
            .then(({ violations }) => violations.map(({ id, impact }) => [id, impact]))"""))
    serious = sum(impact in ("serious", "critical") for impact in impacts.values())
    row(f"axe-core on {page.name}: light and dark, wide and narrow", f"{serious} serious findings", "",
        ", ".join(f"{rule} ({impact})" for rule, impact in impacts.items()) or "no others")


def accessibility(bench: Bench) -> None:
    axe = bench.path("axe").read_text()
    pages = nosched_report(bench, bench.build / "samples/lighting.foz"), failed_dashboard(bench)
    with contextlib.closing(Browser(bench.scratch / "profile")) as browser:
        for page in pages:
            axe_row(browser, page, axe)
