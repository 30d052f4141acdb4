"""Time the C++ API and the Python module beside the command line, and the commands that simulate nothing."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.yardstick import fastest, judge, measure, print_header, print_row

START_UP_Y_OVER = 2000
MOST_OVER_COMMAND = 1.25  # for a library, after its start-up
PYTHON_CALLS = """
import json, sys
sys.path.insert(0, sys.argv[1])
import fabricast
count, workload, options = json.loads(sys.argv[2])
for _ in range(count):
    (fabricast.sweep if "vary" in options else fabricast.run)(workload, **options)
"""


@dataclass(frozen=True)
class Calls:
    name: str
    workload: str
    options: dict[str, str]
    count: int = 1
    vary: tuple[str, str] | None = None

    def pairs(self) -> list[str]:
        varied = [f"vary={'='.join(self.vary)}"] if self.vary else []
        return [f"{name}={value}" for name, value in self.options.items()] + varied

    def by_command(self, program: Path) -> list[str]:
        command = [str(program), "sweep" if self.vary else "run", self.workload, "--json"]
        loop = ["sh", "-ec", f'for _ in $(seq {self.count}); do "$@"; done', "sh"] if self.count > 1 else []
        return loop + command + [f"--{pair}" for pair in self.pairs()]

    def by_cpp(self, build: Path) -> list[str]:
        return [str(build / "bin/api_calls"), str(self.count), self.workload, *self.pairs()]

    def by_python(self, build: Path, python: str) -> list[str]:
        options: dict[str, object] = {**self.options, "vary": dict([self.vary])} if self.vary else {**self.options}
        return [python, "-c", PYTHON_CALLS, str(build / "python"), json.dumps([self.count, self.workload, options])]


SMALL = {"platform": "phoenix", "nodes": "3", "ranks-per-node": "5", "bytes": "3000"}
CALLS = [
    Calls("One allreduce, 15 ranks", "allreduce", SMALL),
    Calls("100 of them", "allreduce", SMALL, count=100),
    Calls("One FFT 900³, 3599 ranks", "fft", {"size": "900", "ranks": "3599"}),
    Calls("A sweep of 300 allreduces", "allreduce", SMALL, vary=("seed", "1..300")),
]
# With the denominator of each one's target, as a part of Y.
COMMANDS = {
    "--help": START_UP_Y_OVER,
    "complete -- run fft --platform phoenix --class G": START_UP_Y_OVER,
    "manual": START_UP_Y_OVER,
    "reference": START_UP_Y_OVER,
    "kit kit": START_UP_Y_OVER,
    "lesson": START_UP_Y_OVER,
    "platform list": START_UP_Y_OVER,
    "platform show phoenix": START_UP_Y_OVER,
    "platform show --nodes 10007": 200,
    "platform route --platform sdumont 3 411": START_UP_Y_OVER,
    "platform route --nodes 10007 3 10006": 200,
    "platform export --nodes 7 -o small.xml": START_UP_Y_OVER,
    "platform export --platform sdumont -o large.xml": 200,
    "trace allreduce --ranks 13 -o small.trace": START_UP_Y_OVER,
    "trace fft --size 900 --ranks 3599 --exchange p2p -o large.trace": 100,
    "trace fft --size 900 --ranks 3599 --exchange p2p --format simgrid -o large.ti": 100,
}


def report_libraries(program: Path, repeats: int, y_s: float) -> list[bool]:
    build = program.parent.parent
    cache = build / "CMakeCache.txt"
    python = re.search(r"^Python_EXECUTABLE:\w+=(.+)", cache.read_text(), re.MULTILINE) if cache.exists() else None
    if python is None:
        print("\nThe libraries are not timed: the program is not in a build folder with the Python module.")
        return [False]
    measure(["cmake", "--build", str(build), "--target", "api_calls", "fabricast_python"])
    print_header("CPU s, and peak MB", "Command line:", "C++:", "Python:", "Verdict")
    verdicts = []
    for calls in CALLS:
        ways = [calls.by_command(program), calls.by_cpp(build), calls.by_python(build, python[1])]
        command, *libraries = usages = [fastest(way, repeats) for way in ways]
        allowed_s = MOST_OVER_COMMAND * command.cpu_s + y_s / START_UP_Y_OVER
        verdicts.append(all(library.cpu_s <= allowed_s for library in libraries))
        figures = [f"{usage.cpu_s:.3f}, {usage.peak_mb:.0f}" for usage in usages]
        print_row(calls.name, *figures, "met" if verdicts[-1] else "missed")
    return verdicts


def report_commands(program: Path, repeats: int, y_s: float) -> list[bool]:
    print_header("Command", "CPU s:", "Ratio:", "Peak MB:", "Target", "Verdict")
    with tempfile.TemporaryDirectory() as folder:
        return [
            judge(f"`{words}`", fastest([str(program), *words.split()], repeats, Path(folder)), y_s, y_over)
            for words, y_over in COMMANDS.items()
        ]


def report_interfaces(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print both tables, and say of each row whether it meets its target."""
    return report_commands(program, repeats, y_s) + report_libraries(program, repeats, y_s)
