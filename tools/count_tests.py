#!/usr/bin/env python3
"""Add up the GoogleTest cases in Meson's test log, and name those that were skipped, each with its reason."""
import argparse
import csv
import json
import pathlib
import platform
import re
import sys
from typing import Any, Iterator

CASE = re.compile(r"^\[ RUN +\] (\S+)\n(.*?)\[ +(OK|FAILED|SKIPPED) +\] \1\b[^\n]* \(\d+ ms\)$", re.M | re.S)


def cases_of(program: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """The name, result and reason for skipping of each case that a test program has."""
    output = program.get("stdout", "")
    cases = CASE.findall(output)
    for name, said, result in cases:
        yield name, result, said.rpartition(": Skipped\n")[2].strip()
    for name in re.findall(r"^\[ DISABLED \] (\S+)", output, re.M):
        yield name, "SKIPPED", "it is disabled"
    if program["result"] == "SKIP" or (program["result"] == "OK" and "] Running 0 tests" in output):
        yield program["name"], "SKIPPED", "it ran no case"
    elif program["result"] == "OK" and not cases:
        yield program["name"], "OK", ""  # It does not use GoogleTest.
    elif program["result"] != "OK" and all(result != "FAILED" for _, _, result in cases):
        yield program["name"], "FAILED", ""  # A program that crashes names no failed case.


def allowed_reasons(table: pathlib.Path) -> list[str]:
    release = platform.freedesktop_os_release().get("VERSION_CODENAME")
    with table.open() as file:
        return [row["message"] for row in csv.DictReader(file, delimiter="\t") if row["except on"] != release]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=pathlib.Path)
    parser.add_argument("--allowed-skips", type=pathlib.Path, help="fail on a skip that this table does not list")
    args = parser.parse_args()
    if not args.log.exists():
        sys.exit("No test ran.")
    allowed = allowed_reasons(args.allowed_skips) if args.allowed_skips else [""]
    counts = {"OK": 0, "FAILED": 0, "SKIPPED": 0}
    for line in args.log.read_text().splitlines():
        for name, result, reason in cases_of(json.loads(line)):
            if result == "SKIPPED" and not any(reason.startswith(message) for message in allowed):
                print(f"FAILED, since {args.allowed_skips} does not allow this skip: {name}: {reason}")
                result = "FAILED"
            elif result == "SKIPPED":
                print(f"skipped {name}: {reason}")
            counts[result] += 1
    print("{OK} passed, {FAILED} failed, {SKIPPED} skipped".format(**counts))
    return 1 if counts["FAILED"] or not (counts["OK"] or counts["SKIPPED"]) else 0


sys.exit(main())
