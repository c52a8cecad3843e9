#!/usr/bin/env python3
"""Add up the GoogleTest cases in Meson's test log, and name those that were skipped."""
import json
import pathlib
import re
import sys


def main() -> None:
    passed = failed = 0
    skipped: list[str] = []
    for line in pathlib.Path(sys.argv[1]).read_text().splitlines():
        program = json.loads(line)
        cases = re.findall(r"^\[ +(OK|FAILED|SKIPPED) +\] (\S+).* \(\d+ ms\)$", program.get("stdout", ""), re.M)
        results = [result for result, _ in cases]
        passed += results.count("OK")
        # A program that crashes names no failed case.
        failed += max(results.count("FAILED"), program["result"] not in ("OK", "SKIP"))
        skipped += [name for result, name in cases if result == "SKIPPED"]
    for name in skipped:
        print(f"skipped for want of reference material or a tool: {name}")
    print(f"{passed} passed, {failed} failed, {len(skipped)} skipped")


main()
