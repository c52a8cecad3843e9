"""How soon a large game in Steam's folders starts compiling, and with how much memory."""
import json
import pathlib
import random
import struct
import subprocess
import sys
import time
import zlib

from harness import Bench, Cost, row, seconds
from replaying import check_all_compiled, idle_worker, megabytes_of

FILES = 50
PIPELINES = 200_000  # each has a fragment module of its own, and shares a vertex module with seven others
MODULE_BYTES = 7_700  # stored; those of real games take about as much once deflated
ARCHIVE_HEADER = 16
ENTRY = struct.Struct("<24s16s4I")  # tag, hash, stored size, flags, CRC, size
APPLICATION, MODULE, GRAPHICS, LINK = 0, 4, 6, 8
RAW, DEFLATED = 1, 2


def entry(tag: int, name: int, payload: bytes, storage: int = RAW) -> bytes:
    stored = zlib.compress(payload, 1) if storage == DEFLATED else payload
    return ENTRY.pack(b"%024x" % tag, b"%016x" % name, len(stored), storage, zlib.crc32(stored), len(payload)) + stored


def linked(record: int, tag: int, name: int, payload: bytes, storage: int = RAW) -> bytes:
    """With the link that Fossilize's layer writes for every object."""
    link = b'{"version":6,"link":{"application":"%016x","tag":%d,"hash":"%016x"}}' % (record, tag, name)
    return entry(LINK, name ^ record, link) + entry(tag, name, payload, storage)


def sample_entries(bench: Bench) -> tuple[bytes, list[tuple[int, int, bytes]]]:
    """The header and the entries of an archive of one graphics pipeline."""
    samples = pathlib.Path(__file__).resolve().parent.parent / "samples/post"
    bench.ours("pack", samples / "tonemap.vert", samples / "tonemap.frag", "-o", "sample.foz")
    data, offset, entries = (bench.scratch / "sample.foz").read_bytes(), ARCHIVE_HEADER, []
    while offset < len(data):
        tag, name, size = ENTRY.unpack_from(data, offset)[:3]
        offset += ENTRY.size + size
        entries.append((int(tag, 16), int(name, 16), zlib.decompress(data[offset - size:offset])))
    return data[:ARCHIVE_HEADER], entries


def write_game(bench: Bench) -> pathlib.Path:
    """Two versions of a game, whose pipelines have their modules in other files."""
    header, entries = sample_entries(bench)
    bucket = bench.scratch / "shadercache/570/fozpipelinesv6/steamapprun_pipeline_cache.5a1b2c3d4e5f6071"
    bucket.mkdir(parents=True)
    paths = [bucket.parent / "steam_pipeline_cache.foz"]
    paths += [bucket / f"{bucket.name}.{number}.foz" for number in range(1, FILES)]
    files = [path.open("wb") for path in paths]
    for file in files:
        file.write(header)
    for tag, name, payload in entries:
        if tag not in (MODULE, GRAPHICS):
            files[0].write(b"".join(entry(tag, own, payload) for own in ((1, 2) if tag == APPLICATION else (name,))))

    def renamed(payload: bytes, old: int, new: int) -> bytes:
        return payload.replace(b"%016x" % old, b"%016x" % new, 1)

    modules = [(name, payload.ljust(MODULE_BYTES, b"\0")) for tag, name, payload in entries if tag == MODULE]
    ((template_name, template),) = [(name, payload) for tag, name, payload in entries if tag == GRAPHICS]
    chance = random.Random(1)
    names = [0, 0]
    for number in range(PIPELINES):
        record, pipeline = 1 + number % 2, template
        for stage, (old, module) in enumerate(modules):
            if stage == 1 or number % 8 == 0:
                names[stage] = chance.getrandbits(64)
                chance.choice(files).write(linked(record, MODULE, names[stage], renamed(module, old, names[stage])))
            pipeline = renamed(pipeline, old, names[stage])
        name = chance.getrandbits(64)
        chance.choice(files).write(linked(record, GRAPHICS, name, renamed(pipeline, template_name, name), DEFLATED))
    for file in files:
        file.close()
    return bench.scratch / "shadercache"


def has_results(bench: Bench) -> bool:
    runs = subprocess.run(bench.command("runs", "--json"), cwd=bench.scratch, capture_output=True, text=True)
    return runs.returncode == 0 and any(run["outcomes"]["compiled"] for run in json.loads(runs.stdout))


def steam_folder(bench: Bench) -> None:
    folder = write_game(bench)
    gigabytes = sum(file.stat().st_size for file in folder.rglob("*.foz")) / 1e9
    parent, first = 0.0, None
    start = time.perf_counter()
    with subprocess.Popen(bench.command("run", "run", folder, "-j", bench.jobs, "--worker", idle_worker(bench)),
                          cwd=bench.scratch, stdout=subprocess.PIPE, text=True) as run:
        while run.poll() is None:
            parent = max(parent, megabytes_of(run.pid, "VmHWM"))
            if first is None and has_results(bench):
                first = time.perf_counter() - start
            time.sleep(0.2)
        cost = Cost(time.perf_counter() - start, 0, parent, run.communicate()[0])
    if run.returncode != 0 or first is None:
        sys.exit(cost.output)
    check_all_compiled(cost, PIPELINES)
    row(f"First results from a Steam game: {PIPELINES:,} pipelines, {gigabytes:.1f} GB in {FILES} files",
        seconds(first), "", f"parent {parent:.0f} MB")
