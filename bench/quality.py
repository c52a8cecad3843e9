"""The embedded compiler's code beside RADV's, on the shaders that the two compile to the same shape."""
import collections
import ctypes
import ctypes.util
import dataclasses
import json
import pathlib
import re
import sqlite3
import statistics
import sys
from collections.abc import Sequence

from harness import Bench, row
from replaying import radv_run

STAGES = ("fragment", "compute")
STATISTICS = {"Instrs": "Instructions", "CodeSize": "Code size", "Latency": "Latency",
              "MaxWaves": "Subgroups per SIMD", "VGPRs": "VGPRs"}
LABEL_OR_JUMP = re.compile(r"^(?:(BB\d+):|\s+s_c?branch\w* (BB\d+))", re.M)

Key = tuple[str, str, int, str]  # the archive, the pipeline, which repeat of it, and the stage


@dataclasses.dataclass
class Shader:
    wave_size: int
    values: dict[str, int]
    assembly: str

    def loops(self) -> int:
        """The labels that a later jump goes back to."""
        labels, headers = set(), set()
        for label, target in LABEL_OR_JUMP.findall(self.assembly):
            if label:
                labels.add(label)
            elif target in labels:
                headers.add(target)
        return len(headers)


@dataclasses.dataclass
class Pair:
    key: Key
    ours: Shader
    theirs: Shader

    def difference(self) -> str | None:
        """Why the two would not compare like for like."""
        if self.ours.wave_size != self.theirs.wave_size:
            return "another wave size"
        if "s_setpc_b64" in self.theirs.assembly:
            return "an epilog"
        return "other loops" if self.ours.loops() != self.theirs.loops() else None


def decompress(zstd: ctypes.CDLL, frame: bytes) -> str:
    size = zstd.ZSTD_getFrameContentSize(frame, ctypes.c_size_t(len(frame)))
    text = ctypes.create_string_buffer(size)
    if zstd.ZSTD_decompress(text, ctypes.c_size_t(size), frame, ctypes.c_size_t(len(frame))) != size:
        sys.exit("a stored listing is damaged")
    return text.raw.decode()


def read_run(store: pathlib.Path, run: str) -> dict[Key, Shader]:
    """The fragment and compute shaders of a run that was made with --keep-asm."""
    zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
    database = sqlite3.connect(store)
    shapes = {shape: (stage, wave_size, [name for name, _ in json.loads(columns)]) for shape, stage, wave_size, columns
              in database.execute("SELECT id, executable, subgroup_size, statistics FROM shape")}
    found = {}
    for archive, pipeline, repeat, shaders, listings in database.execute(
            "SELECT archive_name, pipeline, repeat, shaders, listings FROM run_result WHERE run = ?", (run,)):
        for index, (shape, *values) in enumerate(json.loads(shaders)):
            executable, wave_size, names = shapes[shape]
            stage = executable.lower().removesuffix(" shader")  # older RADVs say "Fragment Shader"
            if stage not in STAGES:
                continue
            frame = database.execute("SELECT zstd FROM listing WHERE id = ?",
                                     (json.loads(listings)[index].get("asm") if listings else None,)).fetchone()
            if frame is None:
                sys.exit(f"the run '{run}' has no assembly for {archive} {pipeline}, so its loops cannot be counted")
            found[archive, pipeline, repeat, stage] = Shader(wave_size, dict(zip(names, values)),
                                                             decompress(zstd, frame[0]))
    database.close()
    return found


def pair_up(ours: dict[Key, Shader], theirs: dict[Key, Shader]) -> list[Pair]:
    return [Pair(key, ours[key], theirs[key]) for key in sorted(ours.keys() & theirs.keys())]


def ratios(pairs: Sequence[Pair], statistic: str) -> tuple[float, float, float]:
    """Ours over theirs: of the sums, and the geometric mean and the median of each shader's. Zero counts as one."""
    name = STATISTICS[statistic]
    values = [(max(pair.ours.values[name], 1), max(pair.theirs.values[name], 1)) for pair in pairs]
    each = [ours / theirs for ours, theirs in values]
    return (sum(ours for ours, _ in values) / sum(theirs for _, theirs in values), statistics.geometric_mean(each),
            statistics.median(each))


def print_comparison(ours: dict[Key, Shader], theirs: dict[Key, Shader]) -> None:
    pairs = pair_up(ours, theirs)
    if not pairs:
        sys.exit("no fragment or compute shader was compiled by both, so there is nothing to compare")
    for stage in (None, *STAGES):
        chosen = [pair for pair in pairs if stage in (None, pair.key[3])]
        kept = [pair for pair in chosen if pair.difference() is None]
        dropped = collections.Counter(filter(None, (pair.difference() for pair in chosen)))
        dropped["not compiled by both"] = sum(stage in (None, key[3]) for key in ours.keys() ^ theirs.keys())
        title = f"{stage.capitalize()} shaders" if stage else "Both stages"
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted((+dropped).items()))
        row(f"**{title}**", f"{len(kept):,} kept", f"{dropped.total():,} dropped", reasons)
        for statistic in STATISTICS if kept else ():
            total, mean, median = ratios(kept, statistic)
            row(statistic, f"sum {total:.3f}", f"geometric mean {mean:.3f}", f"median {median:.3f}")
    alike = [pair for pair in pairs if pair.difference() is None]
    if distinct := list({(pair.ours.assembly, pair.theirs.assembly): pair for pair in alike}.values()):
        means = ", ".join(f"{statistic} {ratios(distinct, statistic)[1]:.3f}" for statistic in STATISTICS)
        row("**Without repeats**", f"{len(distinct):,} kept", f"geometric means: {means}", "")
    if compute := [pair for pair in pairs if pair.key[3] == "compute"]:
        row(f"**Latency of all {len(compute):,} compute shaders**", f"sum {ratios(compute, 'Latency')[0]:.3f}", "", "")


def quality(bench: Bench) -> None:
    folder, store = bench.path("corpus"), bench.scratch / "fossilstat.db"
    bench.ours_afresh(*radv_run(bench, folder), "--keep-asm")
    bench.ours("run", "builtin", folder, "-j", bench.jobs, "--keep-asm")
    print_comparison(read_run(store, "builtin"), read_run(store, "run"))
