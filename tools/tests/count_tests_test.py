"""CI must fail when a test drops out, however it does so."""
import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

TOOL = pathlib.Path(__file__).parent.parent / "count_tests.py"
PASS = "[ RUN      ] A.Passes\n[       OK ] A.Passes (0 ms)\n"


def skip(reason: str) -> str:
    return f"[ RUN      ] A/B.Skips/0\n../a.cpp:1: Skipped\n{reason}\n\n[  SKIPPED ] A/B.Skips/0 (3 ms)\n"


def count(output: str, result: str = "OK", strict: bool = True) -> tuple[int, str]:
    """The exit status and the last line."""
    with tempfile.TemporaryDirectory() as folder:
        log, table = pathlib.Path(folder, "log"), pathlib.Path(folder, "table")
        log.write_text(json.dumps({"name": "program", "result": result, "stdout": output}))
        table.write_text("message\texcept on\nno captures\t-\n")
        options = ["--allowed-skips", str(table)] if strict else []
        done = subprocess.run([sys.executable, str(TOOL), str(log), *options], capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[-1]


class CountTests(unittest.TestCase):
    def test_a_listed_skip_passes(self) -> None:
        self.assertEqual(count(PASS + skip("no captures; get some")), (0, "1 passed, 0 failed, 1 skipped"))

    def test_any_other_way_to_drop_out_fails_in_ci_only(self) -> None:
        for output in (skip("no RADV"), skip(""), "[ DISABLED ] A.DISABLED_B\n", "[==========] Running 0 tests\n"):
            self.assertEqual(count(PASS + output), (1, "1 passed, 1 failed, 0 skipped"), output)
            self.assertEqual(count(PASS + output, strict=False), (0, "1 passed, 0 failed, 1 skipped"), output)
        self.assertEqual(count(PASS, "SKIP"), (1, "1 passed, 1 failed, 0 skipped"))

    def test_a_crash_or_a_failure_counts_once(self) -> None:
        started = PASS + "[ RUN      ] A.B/1\n"
        for output in (started, started + "[  FAILED  ] A.B/1, where GetParam() = 1 (0 ms)\n[  FAILED  ] A.B/1\n"):
            self.assertEqual(count(output, "FAIL"), (1, "1 passed, 1 failed, 0 skipped"))

    def test_another_kind_of_program_is_one_case(self) -> None:
        self.assertEqual(count("agrees"), (0, "1 passed, 0 failed, 0 skipped"))


unittest.main()
