"""Running, timing and tabulating, for all the benchmarks."""
import dataclasses
import os
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

Words = Sequence[object]


class Unavailable(Exception):
    """A benchmark needs an option that was not given."""


@dataclasses.dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process
    output: str


@dataclasses.dataclass
class Bench:
    build: pathlib.Path
    scratch: pathlib.Path
    repeats: int
    jobs: int
    gl_driver: str
    paths: Mapping[str, pathlib.Path | None]  # by option

    def path(self, option: str) -> pathlib.Path:
        found = self.paths[option]
        if found is None:
            raise Unavailable(f"needs --{option.replace('_', '-')}")
        return found

    def command(self, *words: object) -> list[str]:
        return [str(word) for word in (self.build / "fossilstat", *words)]

    def time(self, words: Words, environment: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)) -> Cost:
        # A child's peak memory starts at its parent's, so a small program stands between us.
        usage = self.scratch / "usage"
        start = time.perf_counter()
        result = subprocess.run(["/usr/bin/time", "-qo", usage, "-f", "%U %S %M", *map(str, words)], cwd=self.scratch,
                                env={**os.environ, **(environment or {})}, capture_output=True, text=True)
        wall = time.perf_counter() - start
        if result.returncode not in statuses:
            sys.exit(f"{' '.join(map(str, words))} failed:\n{result.stdout}{result.stderr}")
        user, system, kilobytes = map(float, usage.read_text().split())
        return Cost(wall, user + system, kilobytes * 1024 / 1e6, result.stdout)

    def ours(self, *words: object) -> Cost:
        return self.time(self.command(*words))

    def empty_store(self) -> None:
        for file in self.scratch.glob("fossilstat.db*"):
            file.unlink()

    def ours_afresh(self, *words: object) -> Cost:
        self.empty_store()
        return self.ours(*words)

    def store_megabytes(self) -> float:
        return sum(file.stat().st_size for file in self.scratch.glob("fossilstat.db*")) / 1e6

    def in_turn(self, *sides: Callable[[], Cost]) -> list[Cost]:
        """Each side's medians. The sides take turns, so that a busy moment hurts them alike."""
        for side in sides:
            side()  # fills the page cache, and RADV's cache of its own shaders
        rounds = [[side() for side in sides] for _ in range(self.repeats)]
        return [Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs),
                     statistics.median(cost.megabytes for cost in costs), costs[-1].output) for costs in zip(*rounds)]


def agree(what: str, ours: object, theirs: object) -> None:
    if not ours or ours != theirs:
        sys.exit(f"the two sides disagree on {what}, so their times do not compare")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def seconds(value: float) -> str:
    return f"{value:.3g} s"


def speed_row(work: str, ours: Cost, peer: str, theirs: Cost) -> None:
    row(work, seconds(ours.wall), f"{peer}: {seconds(theirs.wall)}", f"{theirs.wall / ours.wall:.3g} times as fast")
