"""Measure fossilstat beside the tools that it replaces, and print a Markdown table of medians."""
import argparse
import os
import pathlib
import platform
import tempfile

import executing
import explaining
import pages
import programs
import quality
import replaying
import reporting
import shader_length
import steam
from harness import Bench, Unavailable, row

BENCHMARKS = {
    "corpus": replaying.corpus,
    "archive": replaying.archive,
    "programs": programs.programs,
    "report": reporting.report,
    "nightly": reporting.nightly,
    "tenfold": reporting.tenfold,
    "explain": explaining.explain,
    "execute": executing.execute,
    "alarms": executing.alarms,
    "page-speed": pages.speed,
    "page-diffs": pages.diffs,
    "page-access": pages.accessibility,
    "workers": replaying.many_workers,
    "builtin": replaying.builtin,
    "shader-length": shader_length.shader_length,
    "quality": quality.quality,
    "huge": replaying.huge_archive,
    "steam": steam.steam_folder,
    "year": reporting.year,
}
SLOW = ("huge", "steam", "year")
PATHS = {
    "fossilize-replay": "that program",
    "shader-db": "a checkout of it",
    "shader-db-run": "its program `run`, built",
    "corpus": "a folder of archives",
    "archive": "one large archive",
    "before": "a CSV file of results",
    "after": "another, to compare with it",
    "axe": "axe.min.js, from the npm package axe-core",
    "shim": "RADV's drm shim, which Mesa 26 needs",
    "icd": "RADV's ICD file (default: the system's)",
}


def absolute(text: str) -> pathlib.Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return pathlib.Path(text).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=absolute, required=True, help=argparse.SUPPRESS)
    for option, meaning in PATHS.items():
        parser.add_argument(f"--{option}", type=absolute, metavar="PATH", help=meaning)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=[b for b in BENCHMARKS if b not in SLOW],
                        help=f"the benchmarks to run (default: all but {', '.join(SLOW)})")
    parser.add_argument("--gl-driver", choices=programs.DRIVERS, default="radeonsi",
                        help="for shader-db's programs (default: radeonsi)")
    parser.add_argument("--repeats", type=int, default=5, help="of each side (default: 5)")
    parser.add_argument("--jobs", type=int, default=2, help="threads or workers on each side (default: 2)")
    parser.set_defaults(icd=pathlib.Path(f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"))
    args = parser.parse_args()
    os.environ.pop("FOSSILSTAT_DB", None)

    row("Work", "fossilstat", "Beside", "Result")
    row(*["---"] * 4)
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"] = scratch
            try:
                BENCHMARKS[name](Bench(args.build, pathlib.Path(scratch), args.repeats, args.jobs, args.gl_driver,
                                       vars(args)))
            except Unavailable as missing:
                row(name, "", "", f"not run: {missing}")


main()
