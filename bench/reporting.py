"""Reports beside shader-db's script, and the store at the size of a year's nightlies."""
import datetime
import itertools
import sys
from collections.abc import Iterator

from harness import Bench, Cost, agree, row, seconds, speed_row
from replaying import generated, idle_worker

HASH = 2


def totals_in(report: str) -> list[str]:
    return [line for line in report.splitlines() if line.startswith("Totals") or " -> " in line]


def read_table(bench: Bench, option: str) -> tuple[str, list[list[str]]]:
    header, *lines = bench.path(option).read_text().splitlines()
    return header, [line.split(",") for line in lines if not line.startswith("Database,")]


def write_table(bench: Bench, name: str, header: str, rows: Iterator[list[str]]) -> None:
    with open(bench.scratch / name, "w") as file:
        print(header, file=file)
        file.writelines(",".join(cells) + "\n" for cells in rows)


def report(bench: Bench) -> None:
    files = bench.path("before"), bench.path("after")
    script = bench.path("shader_db") / "report-fossil.py"
    bench.ours_afresh("import", "before", files[0])
    bench.ours("import", "after", files[1])
    theirs, from_files, stored = bench.in_turn(lambda: bench.time([sys.executable, script, *files]),
                                               lambda: bench.ours("report", *files),
                                               lambda: bench.ours("report", "before", "after"))
    for ours in from_files, stored:
        agree("the totals", totals_in(ours.output), totals_in(theirs.output))
    shaders = len(read_table(bench, "before")[1])
    speed_row(f"Report of {shaders:,} shaders from two CSVs", from_files, script.name, theirs)
    row("Its memory", f"{from_files.megabytes:.0f} MB", f"{script.name}: {theirs.megabytes:.0f} MB",
        f"{from_files.megabytes / theirs.megabytes:.2f} of it")
    speed_row("The same from two stored runs", stored, script.name, theirs)


def tenfold(bench: Bench) -> None:
    for side in "before", "after":
        header, rows = read_table(bench, side)
        for scale in 1, 10:
            copies = ([*cells[:HASH], f"{(int(cells[HASH], 16) + copy * 0x9e3779b97f4a7c15) % 2**64:016x}",
                       *cells[HASH + 1:]] for copy in range(scale) for cells in rows)
            write_table(bench, f"{side}{scale}.csv", header, copies)

    def show(work: str, small: Cost, large: Cost) -> None:
        row(f"{work} of {len(rows) * 10:,} shaders", seconds(large.wall), f"a tenth of them: {seconds(small.wall)}",
            f"{large.wall / small.wall:.1f} times as long")

    show("Import", *bench.in_turn(lambda: bench.ours_afresh("import", "run", "before1.csv"),
                                  lambda: bench.ours_afresh("import", "run", "before10.csv")))
    show("Report from CSVs", *bench.in_turn(lambda: bench.ours("report", "before1.csv", "after1.csv"),
                                            lambda: bench.ours("report", "before10.csv", "after10.csv")))
    for side, scale in itertools.product(("before", "after"), (1, 10)):
        bench.ours("import", side, f"{side}{scale}.csv", "--db", f"{scale}.db")
    show("Report from stored runs", *bench.in_turn(lambda: bench.ours("report", "before", "after", "--db", "1.db"),
                                                   lambda: bench.ours("report", "before", "after", "--db", "10.db")))


def nights(bench: Bench) -> Iterator[str]:
    """Replays one nightly of 150,000 shaders after another, each with 1% of them changed and all durations new."""
    archive = generated(bench, 150_000, 0)
    for night in range(365):
        date = str(datetime.date(2025, 1, 1) + datetime.timedelta(night))
        bench.ours("run", date, archive, "--worker", idle_worker(bench), "--env", f"IDLE_NIGHT={night}", "-j",
                   bench.jobs, "--date", date, "--branch", "main")
        yield date


def nightly(bench: Bench) -> None:
    sizes = [bench.store_megabytes() for _ in zip(range(6), nights(bench))]
    row("A further nightly with 1% changed", f"{(sizes[-1] - sizes[0]) / (len(sizes) - 1):.2f} MB", "", "")


def year(bench: Bench) -> None:
    names = list(nights(bench))
    row(f"The store with {len(names)} nightlies", f"{bench.store_megabytes():.0f} MB", "", "")
    for words in ("report", *names[-2:]), ("runs",), ("history",):
        (cost,) = bench.in_turn(lambda: bench.ours(*words))
        row(f"`{words[0]}` on it", seconds(cost.wall), "", "")
