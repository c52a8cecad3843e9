"""Compile shader-db's GL programs beside its own `run`."""
import collections
import pathlib

from harness import Bench, agree, speed_row

# What `run` needs to get the GPU that each driver has by default in fossilstat. It opens a render node even for
# softpipe, and any shim provides one.
DRIVERS = {
    "asahi": {"LD_PRELOAD": "libasahi_noop_drm_shim.so", "ASAHI_MESA_DEBUG": "precompile"},
    "freedreno": {"LD_PRELOAD": "libfreedreno_noop_drm_shim.so", "FD_GPU_ID": "630"},
    "nouveau": {"LD_PRELOAD": "libnouveau_noop_drm_shim.so", "NOUVEAU_CHIPSET": "124"},
    "r600": {"LD_PRELOAD": "libradeon_noop_drm_shim.so", "RADEON_GPU_ID": "CAYMAN",
             "MESA_LOADER_DRIVER_OVERRIDE": "r600"},
    "radeonsi": {"LD_PRELOAD": "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID": "navi21"},
    "softpipe": {"LD_PRELOAD": "libnouveau_noop_drm_shim.so", "GBM_ALWAYS_SOFTWARE": "true",
                 "GALLIUM_DRIVER": "softpipe"},
}


def lines_in(log: str, above: pathlib.Path) -> collections.Counter[str]:
    return collections.Counter(line.removeprefix(f"{above}/") for line in log.splitlines() if " - " in line)


def programs(bench: Bench) -> None:
    folder = bench.path("shader_db").resolve() / "shaders"
    peer = [bench.path("shader_db_run"), "-j", bench.jobs, folder]
    environment = {**DRIVERS[bench.gl_driver], "MESA_SHADER_CACHE_DISABLE": "true"}
    command = ("run", "run", folder, "-j", bench.jobs, "--compiler", bench.gl_driver)
    theirs, first, again = bench.in_turn(lambda: bench.time(peer, environment), lambda: bench.ours_afresh(*command),
                                         lambda: bench.ours(*command))
    # `run` skips a few programs that we compile, so ours need only include theirs.
    expected = lines_in(theirs.output, folder.parent)
    agree("the statistics", lines_in(bench.ours("export", "run").output, folder.parent) & expected, expected)
    speed_row(f"First run of shader-db's programs on {bench.gl_driver}", first, "its run", theirs)
    speed_row("The same run again", again, "its run", theirs)
