#!/usr/bin/env python3
"""Write first inputs for one libFuzzer target, from the samples that the ordinary build has made.

usage: fuzz_seeds.py BUILD_FOLDER TARGET CORPUS_FOLDER
"""
import io
import json
import pathlib
import random
import re
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator

SAMPLES = pathlib.Path(__file__).parent.parent / "samples"
PROOF_SHADERS = SAMPLES.parent / "compiler/builtin/proof/shaders"
STAGES = ("vert", "tesc", "tese", "geom", "task", "mesh", "frag")
ARCHIVE_HEADER = 16
ENTRY = struct.Struct("<24s16s4I")  # tag, hash, stored size, flags, CRC, size
DEFLATED = 2
MANIFEST = '\ufeff// text\r\n"AppState"\n{\n\tappid 1 [$X]\n\t"a" { "name" "" }\n\t"Name" "A \\"game\\"\\\\"\n}\n'
CSV_ROWS = "a.foz,GRAPHICS,1f,Vertex Shader,{0},7,0.5\na.foz,GRAPHICS,1f,fragment,{0}2,8,text\n"
LOG_LINES = "a.shader_test - FS shader: {0} inst, 0.5 fma, 1:{0} spills:fills\nb - VS SIMD8 shader: 9 inst, 1 loops\n"
COMPUTE_TAG, GRAPHICS_TAG = 7, 6
INSTRUCTION_FORMATS = [top << 24 for top in
                       (0x00, 0x7c, 0x7e, 0x80, 0xbe, 0xc8, 0xcc, 0xd4, 0xd8, 0xe0, 0xf0, 0xf4, 0xf8)]
# By the number of a mapping's source, its member of the union. Those that end in "Offset" but the first are numbers.
HEAP_SOURCES = ("constantOffset pushIndex indirectIndex indirectIndexArray heapData pushDataOffset pushAddressOffset "
                "indirectAddress shaderRecordIndex shaderRecordDataOffset shaderRecordAddressOffset").split()
HEAP_MEMBERS = ("heapOffset heapArrayStride heapIndexStride pushOffset addressOffset shaderRecordOffset "
                "samplerHeapOffset samplerPushOffset samplerAddressOffset useCombinedImageSamplerIndex").split()


def entries(build: pathlib.Path) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The tag, hash and payload of each entry of the sample archives."""
    for archive in sorted(build.glob("samples/*.foz")):
        data, offset = archive.read_bytes(), ARCHIVE_HEADER
        while offset < len(data):
            tag, name, size, flags, _, _ = ENTRY.unpack_from(data, offset)
            offset += ENTRY.size + size
            payload = data[offset - size:offset]
            yield tag, name, zlib.decompress(payload) if flags == DEFLATED else payload


def small_archives(build: pathlib.Path) -> Iterator[bytes]:
    """Six entries each, raw and with no CRC, so that a mutation gets past those checks."""
    header = next(build.glob("samples/*.foz")).read_bytes()[:ARCHIVE_HEADER]
    raw = [ENTRY.pack(tag, name, len(body), 1, 0, len(body)) + body for tag, name, body in entries(build)]
    for first in range(0, len(raw), 6):
        yield header + b"".join(raw[first:first + 6])


def zipped_archives(build: pathlib.Path) -> Iterator[bytes]:
    """Stored and deflated, with and without the records of Zip64."""
    members = list(entries(build))[:48]
    for number, first in enumerate(range(0, len(members), 6)):
        zipped = io.BytesIO()
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED if number % 2 else zipfile.ZIP_STORED) as archive:
            for tag, name, body in members[first:first + 6]:
                with archive.open((tag + name).decode(), "w", force_zip64=number % 4 > 1) as member:
                    member.write(body)
        yield zipped.getvalue()


def archive_seeds(build: pathlib.Path) -> Iterator[bytes]:
    yield from small_archives(build)
    yield from zipped_archives(build)
    yield MANIFEST.encode()


def payloads(build: pathlib.Path) -> Iterator[bytes]:
    """Under the hashes that fuzz_pipeline.cpp gives its input and the objects before it."""
    for tag, name, body in entries(build):
        def renamed(found: re.Match[bytes]) -> bytes:
            return b'"%016x"' % (1 if found[1] == name else 0xb if int(found[1], 16) else 0)
        yield bytes([int(tag, 16)]) + re.sub(rb'"([0-9a-f]{16})"', renamed, body)
    yield from newer_payloads()


def newer_payloads() -> Iterator[bytes]:
    """Descriptor heaps with each source, and other structures that the samples lack."""
    def payload(tag: int, section: str, pipeline: object) -> bytes:
        return bytes([tag]) + json.dumps({"version": 6, section: {f"{1:016x}": pipeline}}).encode()

    members = dict.fromkeys(HEAP_MEMBERS, 8) | {"embeddedSampler": {"borderColor": 1, "pNext": [{"sType": 1000156000}]}}
    for source, name in enumerate(HEAP_SOURCES):
        mappings = [{"descriptorSet": 0, "firstBinding": binding, "bindingCount": 1, "resourceMask": 48,
                     "source": source, "sourceData": {name: 8 if source and name.endswith("Offset") else members}}
                    for binding in (0, 1)]
        stage = {"stage": 32, "name": "main", "module": "b", "pNext": [{"sType": 1000135006, "mappings": mappings}]}
        yield payload(COMPUTE_TAG, "computePipelines",
                      {"stage": stage, "pNext": [{"sType": 1000470005, "flags": 1 << 36}]})
    yield payload(GRAPHICS_TAG, "graphicsPipelines", {
        "flags": 2048,
        "rasterizationState": {"pNext": [{"sType": 1000283002, "depthBiasRepresentation": 1, "depthBiasExact": 1}]},
        "viewportState": {"pNext": [{"sType": 1000582001, "depthClampMode": 1,
                                     "depthClampRange": {"minDepthClamp": 0.5, "maxDepthClamp": 1.0}}]},
        "pNext": [{"sType": 1000628002, "customResolve": 1, "colorAttachmentFormats": [37]},
                  {"sType": 1000611002, "maxFragmentDensityMapLayers": 2},
                  {"sType": 1000569007, "allowClusterAccelerationStructure": 1}]})


def machine_code() -> Iterator[bytes]:
    """A launch, and then words that begin as each format's instructions do."""
    chance = random.Random(1)
    for _ in range(64):
        words = [chance.getrandbits(26)]
        for start in chance.choices(INSTRUCTION_FORMATS, k=16):
            words += [start | chance.getrandbits(25) & chance.getrandbits(25), chance.getrandbits(32) & 0x0f030f0f]
        yield struct.pack(f"<{len(words)}I", *words)


def compiled(source: pathlib.Path) -> bytes:
    with tempfile.NamedTemporaryFile() as module:
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-o", module.name, source],
                       check=True)
        return module.read()


def primitive_pipelines() -> Iterator[bytes]:
    """The proof's tessellation, geometry and mesh pipelines: each module, and all of a pipeline's joined."""
    for name in sorted({file.stem for stage in ("tesc", "geom", "mesh") for file in PROOF_SHADERS.glob(f"*.{stage}")}):
        files = [PROOF_SHADERS / f"{name}.{stage}" for stage in STAGES]
        modules = [compiled(file) for file in files if file.exists()]
        yield from modules
        yield b"".join(modules)


def seeds(build: pathlib.Path, target: str) -> list[bytes]:
    if target in ("fuzz-spirv", "fuzz-reflection", "fuzz-resources"):
        modules = [module.read_bytes() for module in sorted(build.glob("samples/*.spv"))]
        return modules + list(primitive_pipelines())
    if target == "fuzz-execute":
        return list(machine_code())
    if target == "fuzz-shader-test":
        return [file.read_bytes() for file in sorted(SAMPLES.glob("gl/*/*.shader_test"))]
    if target in ("fuzz-csv", "fuzz-log"):
        text = CSV_ROWS if target == "fuzz-csv" else LOG_LINES
        return [f"{text.format(3)}\f{text.format(4)}".encode()]
    return list({"fuzz-archive": archive_seeds, "fuzz-pipeline": payloads}[target](build))


def main() -> None:
    build, target, corpus = pathlib.Path(sys.argv[1]), sys.argv[2], pathlib.Path(sys.argv[3])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(build, target)):
        (corpus / f"seed-{number}").write_bytes(seed)


main()
