"""Replay beside Fossilize, and on archives larger than any at hand."""
import collections
import csv
import os
import pathlib
import statistics
import subprocess
import sys
import time

from harness import Bench, Cost, agree, row, seconds, speed_row

RADV = ("--compiler", "radv", "--gpu", "navi21")
VARYING = ("Database", "PSO wall duration (ns)", "PSO duration (ns)", "Stage duration (ns)", "Driver pipeline hash")


def shaders_in(text: str) -> collections.Counter[tuple[tuple[str, str], ...]]:
    """Without what varies between runs. fossil_replay.sh repeats the header for each archive."""
    rows: collections.Counter[tuple[tuple[str, str], ...]] = collections.Counter()
    header: list[str] = []
    for cells in csv.reader(text.splitlines()):
        if cells[0] == "Database":
            header = cells
        else:
            named = dict(zip(header, cells))
            kept = sorted((name, cell) for name, cell in named.items() if cell and name not in VARYING)
            rows[(("archive", pathlib.Path(named["Database"]).name), *kept)] += 1
    return rows


def check_against_fossilize(bench: Bench) -> None:
    """We compile a few pipelines that Fossilize skips, so ours need only include theirs."""
    theirs = shaders_in((bench.scratch / "peer.csv").read_text())
    agree("the statistics", shaders_in(bench.ours("export", "run").output) & theirs, theirs)


def fossilize_environment(bench: Bench) -> dict[str, str]:
    shim = bench.paths["shim"]
    gpu = {"LD_PRELOAD": str(shim), "AMDGPU_GPU_ID": "navi21"} if shim else {"RADV_FORCE_FAMILY": "navi21"}
    return {"PATH": f"{bench.path('fossilize_replay').parent}:{os.environ['PATH']}", **gpu,
            "VK_ICD_FILENAMES": str(bench.path("icd")), "MESA_SHADER_CACHE_DISABLE": "true"}


def radv_run(bench: Bench, corpus: pathlib.Path) -> tuple[object, ...]:
    shim = ("--preload", bench.path("shim")) if bench.paths["shim"] else ()
    return ("run", "run", corpus, "-j", bench.jobs, "--icd", bench.path("icd"), *shim, *RADV)


def idle_worker(bench: Bench) -> pathlib.Path:
    return bench.build / "bench/idle-worker"


def corpus(bench: Bench) -> None:
    folder = bench.path("corpus")
    script = [bench.path("shader_db") / "fossil_replay.sh", folder, "peer.csv", "--num-threads", bench.jobs]
    environment = fossilize_environment(bench)
    theirs, idle, first, again = bench.in_turn(
        lambda: bench.time(script, environment),
        lambda: bench.ours_afresh("run", "run", folder, "-j", bench.jobs, "--worker", idle_worker(bench)),
        lambda: bench.ours_afresh(*radv_run(bench, folder)),
        lambda: bench.ours(*radv_run(bench, folder)))
    check_against_fossilize(bench)
    speed_row("First run of the corpus", first, "fossil_replay.sh", theirs)
    row("Its CPU time outside the compiler", seconds(idle.cpu), f"the whole run: {seconds(first.cpu)}",
        f"{idle.cpu / first.cpu:.1%}")
    speed_row("The same run again", again, "fossil_replay.sh", theirs)


def archive(bench: Bench) -> None:
    file = bench.path("archive")
    command = [bench.path("fossilize_replay"), file, "--enable-pipeline-stats", "peer.csv", "--num-threads", bench.jobs]
    environment = fossilize_environment(bench)
    theirs, ours = bench.in_turn(lambda: bench.time(command, environment),
                                 lambda: bench.ours_afresh(*radv_run(bench, file)))
    check_against_fossilize(bench)
    speed_row(f"First run of {file.name}", ours, "fossilize-replay", theirs)


def durations_in(bench: Bench) -> dict[tuple[str, str], float]:
    """The seconds that the compiler took over each pipeline of the stored run."""
    rows = csv.DictReader(bench.ours("export", "run").output.splitlines())
    return {(row["Database"], row["Pipeline hash"]): int(row["PSO wall duration (ns)"]) / 1e9 for row in rows}


def builtin(bench: Bench) -> None:
    """Each compiler takes pipelines that the other does not, so the shared ones get a row of their own."""
    folder = bench.path("corpus")
    durations = []

    def run(*words: object) -> Cost:
        cost = bench.ours_afresh(*words, "--no-cache")
        durations.append(durations_in(bench))
        return cost

    ours, radv = bench.in_turn(lambda: run("run", "run", folder, "-j", bench.jobs),
                               lambda: run(*radv_run(bench, folder)))
    row(f"CPU time of a builtin run: {len(durations[-2]):,} pipelines", seconds(ours.cpu),
        f"RADV, {len(durations[-1]):,} pipelines: {seconds(radv.cpu)}", f"{ours.cpu / radv.cpu:.2f} of it")
    shared = durations[-2].keys() & durations[-1].keys()
    own, other = (statistics.median(sum(side[key] for key in shared) for side in durations[first::2])
                  for first in (2, 3))
    row(f"Compile time of the {len(shared):,} that both take", seconds(own), f"RADV: {seconds(other)}",
        f"{own / other:.2f} of it")


def generated(bench: Bench, pipelines: int, padding: int) -> pathlib.Path:
    file = bench.scratch / "generated.foz"
    bench.time([bench.build / "bench/generate-archive", file, pipelines, padding])
    return file


def check_all_compiled(cost: Cost, pipelines: int) -> None:
    agree("the number of pipelines", f" {pipelines} compiled" in cost.output, True)


def many_workers(bench: Bench) -> None:
    pipelines = 200_000
    words = ("run", "run", generated(bench, pipelines, 0), "-j", 64, "--worker", idle_worker(bench))
    (cost,) = bench.in_turn(lambda: bench.ours_afresh(*words))
    check_all_compiled(cost, pipelines)
    row(f"{pipelines:,} pipelines, 64 idle workers", seconds(cost.wall), "", f"{pipelines / cost.wall:,.0f} a second")


def megabytes_of(pid: int, field: str) -> float:
    lines = pathlib.Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)), default=0)


def huge_archive(bench: Bench) -> None:
    pipelines = 200_000
    file = generated(bench, pipelines, 10_000)
    parent = 0.0
    workers: list[float] = []  # the largest at each moment
    start = time.perf_counter()
    with subprocess.Popen(bench.command(*radv_run(bench, file)), cwd=bench.scratch, stdout=subprocess.PIPE,
                          text=True) as run:
        while run.poll() is None:
            try:
                parent = max(parent, megabytes_of(run.pid, "VmHWM"))
                children = pathlib.Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
                if len(children) == bench.jobs:
                    workers.append(max(megabytes_of(int(child), "VmRSS") for child in children))
            except (FileNotFoundError, ProcessLookupError):
                pass  # it ended just now
            time.sleep(0.02)
        cost = Cost(time.perf_counter() - start, 0, parent, run.communicate()[0])
    if run.returncode != 0:
        sys.exit(cost.output)
    check_all_compiled(cost, pipelines)
    quarter = len(workers) // 4
    row(f"{pipelines:,} pipelines in {file.stat().st_size / 1e9:.1f} GB", seconds(cost.wall), "",
        f"parent {parent:.0f} MB; a worker {max(workers[:quarter]):.0f} MB in the first quarter, "
        f"{max(workers[-quarter:]):.0f} MB in the last")
