#!/usr/bin/env python3
"""Write a file's bytes as a C++ string literal: embed.py INPUT OUTPUT."""
import pathlib
import sys

PLAIN = set(range(32, 127)) - set(b'"\\?')


def literal(line: bytes) -> str:
    return '"' + "".join(chr(byte) if byte in PLAIN else f"\\{byte:03o}" for byte in line) + '"\n'


lines = pathlib.Path(sys.argv[1]).read_bytes().splitlines(keepends=True)
pathlib.Path(sys.argv[2]).write_text("".join(map(literal, lines or [b""])))
