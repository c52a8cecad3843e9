#!/usr/bin/env python3
"""Rewrite the blocks in docs/optimisations.md from runs of the samples and a corpus."""
import argparse
import pathlib
import re
import subprocess
import sys
import tempfile

CHECKOUT = pathlib.Path(__file__).resolve().parent.parent
# What lies between a pair of these is generated from the pass of that name.
SECTION = re.compile(r"(<!-- (?P<name>[a-z-]+) -->\n).*?(<!-- end -->)", re.S)


class Store:
    """A results database of its own, and the program that fills it."""

    def __init__(self, program: pathlib.Path, folder: str) -> None:
        self.program = program
        self.database = pathlib.Path(folder, "results.db")

    def __call__(self, *arguments: object) -> str:
        command = [str(word) for word in (self.program, *arguments, "--db", self.database)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def block(fossilstat: Store, name: str, archives: list[pathlib.Path]) -> str:
    fossilstat("run", name, *archives, "--disable", name)
    return f"```\n{fossilstat('report', name, 'on', '--format', 'commit').strip()}\n```\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=pathlib.Path, help="a folder of archives")
    parser.add_argument("--build", type=pathlib.Path, default=CHECKOUT / "build", help="where ./dev build put things")
    parser.add_argument("--page", type=pathlib.Path, default=CHECKOUT / "docs/optimisations.md", help="what to rewrite")
    options = parser.parse_args()
    archives = [options.build / "samples", options.corpus]
    for needed in [options.build / "fossilstat", options.page, *archives]:
        if not needed.exists():
            parser.error(f"{needed} does not exist")

    with tempfile.TemporaryDirectory() as folder:
        fossilstat = Store(options.build.resolve() / "fossilstat", folder)
        fossilstat("run", "on", *archives)

        def measure(section: re.Match[str]) -> str:
            name = section["name"]
            print(f"measuring {name}", file=sys.stderr)
            return section[1] + block(fossilstat, name, archives) + section[3]

        options.page.write_text(SECTION.sub(measure, options.page.read_text()))


main()
