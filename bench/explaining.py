"""`explain` beside compiling the affected shaders, and at ten times the size."""
import json
import struct
import subprocess

from harness import Bench, Cost, agree, row, seconds
from replaying import RADV

FEW, MANY = 1000, 10_000
PLACEHOLDER = 12345.0
# About 200 instructions, with loads to reorder and products to fuse.
SHADER = f"""#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ vec4 data[]; }};
void main() {{
  uint id = gl_GlobalInvocationID.x;
  vec4 x = vec4({PLACEHOLDER});
  {" ".join(f"x = normalize(x.yzwx * data[id * {step}] + {step}.5);" for step in range(1, 13))}
  data[id] = x;
}}
"""


def pack_variants(bench: Bench, count: int) -> str:
    """An archive of shaders that differ in one constant, so that none is compiled for another."""
    (bench.scratch / "shader.comp").write_text(SHADER)
    subprocess.run(["glslangValidator", "-V", "--quiet", "shader.comp"], cwd=bench.scratch, check=True)
    module = (bench.scratch / "comp.spv").read_bytes()
    folder = bench.scratch / str(count)
    folder.mkdir()
    for index in range(count):
        (folder / f"{index}.comp.spv").write_bytes(
            module.replace(struct.pack("<f", PLACEHOLDER), struct.pack("<f", PLACEHOLDER + index)))
    bench.ours("pack", folder, "-o", f"{count}.foz")
    return f"{count}.foz"


def explain(bench: Bench) -> None:
    archives = {count: pack_variants(bench, count) for count in (FEW, MANY)}
    compilers = {"builtin": (("--compiler", "builtin"), ("--disable", "contract")),
                 "RADV": ((*RADV, "--icd", bench.path("icd")), ("--env", "ACO_DEBUG=nosched"))}
    for name, (compiler, change) in compilers.items():
        def replay(side: str, count: int) -> Cost:
            return bench.ours("run", side, archives[count], *compiler, *(change if side == "after" else ()),
                              "-j", bench.jobs, "--no-cache", "--force", "--db", f"{name}{count}.db")

        def explain_them(count: int) -> Cost:
            cost = bench.ours("explain", "before", "after", "--json", "-j", bench.jobs, "--db", f"{name}{count}.db")
            agree("the number of shaders", sum(group["shaders"] for group in json.loads(cost.output)["groups"]), count)
            return cost

        replay("before", MANY)
        replay("after", MANY)
        before, after, small, large = bench.in_turn(lambda: replay("before", FEW), lambda: replay("after", FEW),
                                                    lambda: explain_them(FEW), lambda: explain_them(MANY))
        twice = Cost(2 * (before.wall + after.wall), 2 * (before.cpu + after.cpu), 0, "")
        row(f"`explain` of {FEW:,} shaders, {name}", seconds(small.wall),
            f"compiling them twice on each side: {seconds(twice.wall)}",
            f"{small.wall / twice.wall:.2f} of it; {small.cpu / twice.cpu:.2f} in CPU time")
        row(f"The same of {MANY:,}", f"{seconds(large.wall)}, {large.megabytes:.0f} MB",
            f"a tenth of them: {seconds(small.wall)}, {small.megabytes:.0f} MB",
            f"{large.wall / small.wall:.1f} times as long; {large.cpu / small.cpu:.1f} in CPU time")
