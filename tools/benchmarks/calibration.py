"""Time `fabricast calibrate` on each measured machine: its logs alone, and then its whole recipe."""

import json
import tempfile
from pathlib import Path

from benchmarks.yardstick import fastest, print_row
from validating.machine import MEASUREMENTS, Machine, machines

LOGS_Y = 0.01
TABLE_Y = 2
TABLE_Y_OF = {"dahu": 10}  # whose runs take seconds each


def report_fit(program: Path, machine: Machine, logs_only: bool, repeats: int, y_s: float) -> bool:
    words = [word for word in machine.arguments() if not (logs_only and word == "fit.csv")]
    allowed_y = LOGS_Y if logs_only else TABLE_Y_OF.get(machine.name, TABLE_Y)
    with tempfile.TemporaryDirectory() as folder:
        command = [str(program), "calibrate", *words, "-o", f"{folder}/fitted.toml", "--json"]
        best = fastest(command, repeats if logs_only else 1, MEASUREMENTS / machine.name)
    found = json.loads(best.output)
    met = best.cpu_s <= allowed_y * y_s
    print_row(
        f"{machine.name}, {'logs' if logs_only else 'with its run table'}",
        f"{found['measurements']:,}",
        f"{found['simulations']:,}",
        f"{best.cpu_s:.2f}",
        f"Y/{y_s / best.cpu_s:.0f}" if best.cpu_s < y_s / 2 else f"{best.cpu_s / y_s:.1f}Y",
        f"Y/{1 / allowed_y:.0f}" if logs_only else f"{allowed_y}Y",
        "met" if met else "missed",
    )
    return met


def report_calibrations(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print()
    if not MEASUREMENTS.is_dir():
        print(f"Calibration is not timed: there are no measurements in {MEASUREMENTS}.")
        return []
    print_row("Calibration", "Measurements", "Simulations", "CPU s", "Ratio", "Target", "Verdict")
    print_row("---", "--:", "--:", "--:", "--:", "---", "---")
    verdicts = []
    for machine in machines():
        if any(word.startswith("logs") for word in machine.arguments()):
            verdicts.append(report_fit(program, machine, True, repeats, y_s))
        if "fit.csv" in machine.arguments():
            verdicts.append(report_fit(program, machine, False, repeats, y_s))
    return verdicts
