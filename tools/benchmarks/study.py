"""Time `fabricast sweep` and `explain` around the reference FFT, and points that simulate almost nothing."""

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.yardstick import measure, print_header, print_row

MACHINE = "fft --platform sdumont --class B710 --ranks-per-node 10"
AROUND = "--vary nodes=90..108+2 --vary size=146..154+2 --vary nic.bandwidth=25Gb/s..200Gb/sx2"
LEAST_BUSY = 0.8  # of the cores, over a whole sweep


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    y_over: int | None = None
    fills_cores: bool = False


CASES = [
    Case("Sweep, 200 points around the reference FFT", f"sweep {MACHINE} {AROUND} -o rows.csv", 5, fills_cores=True),
    Case("Explain, the reference FFT", f"explain {MACHINE} --nodes 100 --size 150", 50),
    Case("Sweep, 200 ping-pongs", "sweep pingpong --vary seed=1..200 -o rows.csv"),
    Case("Sweep, 2000 ping-pongs", "sweep pingpong --vary seed=1..2000 -o rows.csv"),
]


def run_afresh(program: Path, case: Case) -> tuple[float, float, float]:
    """The CPU time, wall time and peak memory, in an empty folder, so that there is nothing to resume."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        usage = measure([str(program), *case.arguments.split()], Path(folder))
        return usage.cpu_s, time.perf_counter() - start, usage.peak_mb


def report_studies(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    cores = len(os.sched_getaffinity(0))
    print_header("Study", "CPU s:", "Ratio:", f"Cores busy, of {cores}:", "Peak MB:", "Target", "Verdict")
    verdicts = []
    for case in CASES:
        cpu_s, wall_s, peak_mb = min(run_afresh(program, case) for _ in range(repeats))
        target = verdict = ""
        if case.y_over is not None:
            is_parallel = not case.fills_cores or cpu_s / wall_s >= LEAST_BUSY * cores
            verdicts.append(cpu_s <= y_s / case.y_over and is_parallel)
            target = f"Y/{case.y_over}" + (f", {LEAST_BUSY:.0%} of the cores" if case.fills_cores else "")
            verdict = "met" if verdicts[-1] else "missed"
        figures = [f"{cpu_s:.2f}", f"Y/{y_s / cpu_s:.1f}", f"{cpu_s / wall_s:.2f}", f"{peak_mb:.0f}"]
        print_row(case.name, *figures, target, verdict)
    return verdicts
