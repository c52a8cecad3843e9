#!/usr/bin/env python3
"""A worker of version 1 of the protocol. Each pipeline takes $OLD_KNOB instructions, and $OLD_TOKEN is read."""
import os
import socket
import struct

parent = socket.socket(fileno=3).makefile("rwb")


def receive() -> bytes:
    length = parent.read(4)
    return parent.read(struct.unpack("I", length)[0]) if length else b""


def send(*fields: int | str) -> None:
    """Each number and length is below 128, so it takes one byte."""
    body = b"".join(bytes([field]) if isinstance(field, int) else bytes([len(field)]) + field.encode()
                    for field in fields)
    parent.write(struct.pack("I", len(body)) + body)
    parent.flush()


setup = receive()
if setup[0] != 1:
    send(1, "the other fossilstat speaks another version", "", "", "", "", 0)
else:
    find_variables, keep_assembly = setup[-3:-1]
    names = [name for name in ("OLD_KNOB", "OLD_TOKEN") if find_variables and name in os.environ]
    facts = [part for name in names for part in (f"variable {name}", os.environ[name])]
    send(1, "", "radv", "old", "device", "navi21", len(names), *facts)
    while receive():
        statistic: list[int | str] = ["Instructions", 0, int(os.environ.get("OLD_KNOB", 7))]
        send(0, "", "", 1, "compute", 64, 1, *statistic, "s_endpgm" if keep_assembly else "", 1, 1, 1)
