#!/usr/bin/env python3
"""Run clang-tidy on every Meson target below the given folders.

A target's sources are checked as one translation unit, because reading the
system's headers again for each file would take most of the time.
"""
import argparse
import collections
import concurrent.futures
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("FOSSILSTAT_BUILD", "build")
KEPT_FLAGS = ("-I", "-D", "-U", "-isystem", "-std=")


def own_sources(names: list[str]) -> list[pathlib.Path]:
    """The files that we wrote, looking inside those of a unity build."""
    files = []
    for file in (pathlib.Path(name).resolve() for name in names):
        if re.search(r"-unity\d+\.cpp$", file.name):
            files += own_sources(re.findall(r"#include<(.*)>", file.read_text()))
        elif file.suffix == ".cpp" and not file.is_relative_to(BUILD):
            files.append(file)
    return files


def targets(folders: list[pathlib.Path]) -> dict[str, tuple[list[str], list[pathlib.Path]]]:
    """Each target's compiler flags and sources."""
    flags: dict[str, list[str]] = {}
    sources = collections.defaultdict(list)
    for target in json.loads((BUILD / "meson-info/intro-targets.json").read_text()):
        for group in target["target_sources"]:
            if group.get("language") != "cpp":
                continue
            flags[target["id"]] = [flag for flag in group["parameters"] if flag.startswith(KEPT_FLAGS)]
            for source in own_sources(group["sources"] + group["generated_sources"]):
                if any(source.is_relative_to(folder) for folder in folders):
                    sources[target["id"]].append(source)
    return {name: (flags[name], files) for name, files in sources.items()}


def check(name: str, flags: list[str], sources: list[pathlib.Path]) -> bool:
    unit = BUILD / "tidy" / f"{name}.cpp"
    unit.parent.mkdir(exist_ok=True)
    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    command = [*shlex.split(os.environ.get("CLANG_TIDY", "clang-tidy-16")), "--quiet",
               f"--config-file={ROOT / '.clang-tidy'}", r"--header-filter=\.(h|cpp)$", str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, cwd=BUILD)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=["."])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    found = targets([(ROOT / folder).resolve() for folder in args.folders])
    largest_first = sorted(found, key=lambda name: -sum(source.stat().st_size for source in found[name][1]))
    with concurrent.futures.ThreadPoolExecutor(args.jobs) as pool:
        clean = list(pool.map(lambda name: check(name, *found[name]), largest_first))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} targets clean")
    return 0 if clean and all(clean) else 1


sys.exit(main())
