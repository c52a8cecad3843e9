#!/usr/bin/env python3
"""Write the bytes of some files as one C++ string literal: embed.py INPUT... OUTPUT."""
import pathlib
import sys

PLAIN = set(range(32, 127)) - set(b'"\\?')


def literal(line: bytes) -> str:
    return '"' + "".join(chr(byte) if byte in PLAIN else f"\\{byte:03o}" for byte in line) + '"\n'


lines = b"".join(pathlib.Path(name).read_bytes() for name in sys.argv[1:-1]).splitlines(keepends=True)
pathlib.Path(sys.argv[-1]).write_text("".join(map(literal, lines or [b""])))
