"""`execute` beside replaying the pipelines that changed."""
import json
import shutil

from harness import Bench, Cost, agree, row, seconds
from replaying import RADV


def execute(bench: Bench) -> None:
    corpus = bench.path("corpus")
    compilers = {"RADV, `nosched`": ((*RADV, "--icd", bench.path("icd")), ("--env", "ACO_DEBUG=nosched")),
                 "builtin, `contract`": (("--compiler", "builtin"), ("--disable", "contract"))}
    for name, (compiler, change) in compilers.items():
        bench.empty_store()
        bench.ours("run", "before", corpus, *compiler, *change, "-j", bench.jobs)
        bench.ours("run", "after", corpus, *compiler, "-j", bench.jobs)
        affected = json.loads(bench.ours("report", "before", "after", "--format", "json").output)["affected_shaders"]
        pipelines = sorted({shader["name"].split("/")[-2] for shader in affected})

        def replay() -> Cost:
            return bench.ours("run", "changed", corpus, *compiler, "-j", bench.jobs, "--no-cache", "--force",
                              "--db", "replay.db", "--pipeline", *pipelines)

        def repeat() -> Cost:
            return bench.time(bench.command("execute", "before", "after", "--json", "-j", bench.jobs,
                                            "--db", "executed.db"), statuses=(0, 1))

        def afresh() -> Cost:
            shutil.copy(bench.scratch / "fossilstat.db", bench.scratch / "executed.db")
            return repeat()

        replayed, first, again = bench.in_turn(replay, afresh, repeat)
        agree("the verdicts", again.output, first.output)
        result = json.loads(first.output)
        row(f"`execute` of {result['changed']:,} shaders, {name}; {result['counts']['no_verdict']:,} with no verdict",
            f"{seconds(first.wall)}, {first.megabytes:.0f} MB",
            f"replaying the {len(pipelines):,} changed pipelines: {seconds(replayed.wall)}",
            f"{first.wall / replayed.wall:.2f} times as long; {first.cpu / replayed.cpu:.2f} in CPU time")
        row("The same again", seconds(again.wall), f"the first time: {seconds(first.wall)}",
            f"{first.wall / again.wall:.0f} times as fast")


def alarms(bench: Bench) -> None:
    """How often `execute` is wrong: on two sound compilers, and on code with one instruction dropped."""
    corpus, icd = bench.path("corpus"), bench.path("icd")
    bench.empty_store()
    bench.ours("run", "default", corpus, *RADV, "--icd", icd, "-j", bench.jobs)
    for flag in ("nosched", "noopt"):
        bench.ours("run", flag, corpus, *RADV, "--icd", icd, "--env", f"ACO_DEBUG={flag}", "-j", bench.jobs)
        executed = bench.time(bench.command("execute", "default", flag, "--json", "-j", bench.jobs), statuses=(0, 1))
        result = json.loads(executed.output)
        changed, counts = result["changed"], result["counts"]
        reached = result["changed_instructions_that_ran"] / result["changed_instructions"]
        row(f"`execute`, `{flag}`: {changed:,} changed shaders", f"{1 - counts['no_verdict'] / changed:.1%} judged",
            f"{(counts['differs'] + counts['unsafe']) / changed:.2%} false alarms", f"{reached:.1%} of the changes ran")
    program = bench.build / "fossilstat"
    planted = bench.time([bench.build / "bench/plant-faults", program, "radv", "navi21", icd, corpus])
    for kind, *numbers in map(str.split, planted.output.splitlines()):
        caught, ran = map(int, numbers)
        row(f"Dropped {kind}, one to a shader", f"{ran:,} ran", f"{caught:,} caught", f"{caught / ran:.1%}")
