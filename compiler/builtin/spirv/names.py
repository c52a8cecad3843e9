#!/usr/bin/env python3
"""Write the names in SPIR-V's grammar as rows of a C++ table: names.py GRAMMAR OUTPUT."""
import json
import pathlib
import sys

from facts import read_facts

KINDS = ("BuiltIn", "Capability", "ExecutionMode", "StorageClass")

grammar = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
rows = [("Opcode", entry["opcode"], entry["opname"]) for entry in grammar["instructions"]]
for group in grammar["operand_kinds"]:
    if group["kind"] in KINDS:
        rows += [(group["kind"], entry["value"], entry["enumerant"]) for entry in group["enumerants"]]
rows.sort(key=lambda row: str(row[2]).endswith("NV"))  # Of two names for one value, the first is used.
# The host's grammar may be older than a capture. Each newer opcode, mode or built-in comes with a capability to name.
rows[:0] = [(kind, value, item.name) for (kind, value), item in read_facts().items.items() if kind == "Capability"]
pathlib.Path(sys.argv[2]).write_text("".join(f'{{Named::{kind}, {value}, "{name}"}},\n' for kind, value, name in rows))
