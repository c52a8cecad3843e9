"""How the embedded compiler's time grows with the length of a shader, for several shapes of shader."""
import functools
from collections.abc import Callable

from harness import Bench, row

LENGTHS = (40, 400, 4000)  # in steps
ALL_STEPS = 12_000  # shorter shaders come in more copies, so that each length takes long enough to time

FRAME = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ vec4 data[]; }};
layout(binding = 1) uniform Settings {{ vec4 settings[64]; }};
void main() {{
  uint id = gl_GlobalInvocationID.x + {copy}u;
  vec4 x = data[id];
{body}
  data[id] = x;
}}
"""


def repeat(steps: int, step: Callable[[int], str]) -> str:
    return "\n".join(step(i) for i in range(steps))


def straight_line(steps: int) -> str:
    return repeat(steps, lambda i: f"x = x.yzwx * settings[{i % 64}] + sqrt(x) * {i}.5;")


def loads_and_stores(steps: int) -> str:
    return repeat(steps, lambda i: f"x += data[id * {i}u]; data[id + {64 * i}u] = x;")


def many_ifs(steps: int) -> str:
    return repeat(steps, lambda i: f"if ({'x.x' if i % 3 else f'settings[{i % 64}].x'} > {i}.5) x += data[id + {i}u];"
                                   " else x = x.yzwx * x;")


def many_loops(steps: int) -> str:
    return repeat(steps, lambda i: f"for (uint n = 0; n < id; ++n) {{ x += data[n + {i}u]; if (x.y > x.z) break; }}")


def many_exits(steps: int) -> str:
    body = repeat(steps, lambda i: f"x += data[n + {i}u]; if (x.y > {i}.5) {'break' if i % 2 else 'continue'};")
    return f"for (uint n = 0; n < id; ++n) {{\n{body}\n}}"


def high_pressure(steps: int, between: str = "") -> str:
    return (repeat(steps, lambda i: f"vec2 v{i} = x.xy; x = x.yzwx * x + {i}.5; {between}")
            + repeat(steps, lambda i: f"x.xy = x.yx * x.zw + v{steps - 1 - i};"))


SHAPES: dict[str, Callable[[int], str]] = {
    "straight line": straight_line,
    "loads and stores": loads_and_stores,
    "many ifs": many_ifs,
    "many loops": many_loops,
    "one loop with many exits": many_exits,
    "high pressure": high_pressure,
    "high pressure across ifs": lambda steps: high_pressure(steps, "if (x.w > 2.0) data[id] = x;"),
}


def pack(bench: Bench, name: str, body: str, copies: int) -> None:
    folder = bench.scratch / name
    folder.mkdir(exist_ok=True)
    for copy in range(copies):
        (folder / f"{copy}.comp").write_text(FRAME.format(copy=copy, body=body))
    bench.ours("pack", folder, "-o", f"{name}.foz")


def shader_length(bench: Bench) -> None:
    sides = [functools.partial(bench.ours_afresh, "run", "run", f"{steps}.foz", "--compiler", "builtin", "-j", "1")
             for steps in (0, *LENGTHS)]
    pack(bench, "0", "", 1)
    for shape, body in SHAPES.items():
        for steps in LENGTHS:
            pack(bench, str(steps), body(steps), ALL_STEPS // steps)
        empty, *costs = bench.in_turn(*sides)
        times = [1000 * (cost.cpu - empty.cpu) * steps / ALL_STEPS for cost, steps in zip(costs, LENGTHS)]
        row(f"Compile {', '.join(map(str, LENGTHS))} steps: {shape}",
            ", ".join(f"{each:.3g}" for each in times) + " ms", "",
            " and ".join(f"{long / short:.1f}" for short, long in zip(times, times[1:])) + " times as long")
