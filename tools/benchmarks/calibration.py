"""Time `validate` and `calibrate` on generated run tables, and `calibrate` on each measured machine."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.yardstick import fastest, print_header, print_row
from validating.machine import MEASUREMENTS, machines

LOGS_Y = 0.01
TABLE_Y = 2
TABLE_Y_OF = {"dahu": 10}  # whose runs take seconds each


def run_table(rows: int) -> str:
    """Microbenchmarks of odd sizes and rank counts, with plausible times."""
    draw = random.Random(rows)
    lines = ["workload,bytes,nodes,ranks,time_s"]
    for _ in range(rows):
        workload = draw.choice(["pingpong", "allreduce", "bcast", "alltoall"])
        size, nodes = round(2 ** draw.uniform(3, 22)), 2 if workload == "pingpong" else draw.choice([2, 3, 5, 7])
        lines.append(f"{workload},{size},{nodes},{nodes},{(nodes - 1) * (1.7e-6 + size / 11e9):.4g}")
    return "\n".join(lines) + "\n"


def report(name: str, command: list[str], folder: Path, allowed_y: float, repeats: int, y_s: float) -> bool:
    best = fastest([*command, "--json"], repeats, folder)
    found = json.loads(best.output)
    met = best.cpu_s <= allowed_y * y_s
    print_row(
        name,
        f"{found.get('measurements', len(found['rows'])):,}",
        f"{best.cpu_s:.2f}",
        f"Y/{y_s / best.cpu_s:.0f}" if best.cpu_s < y_s / 2 else f"{best.cpu_s / y_s:.1f}Y",
        f"Y/{1 / allowed_y:.0f}" if allowed_y < 1 else f"{allowed_y}Y",
        "met" if met else "missed",
    )
    return met


def report_calibrations(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print_header("Command", "Measurements:", "CPU s:", "Ratio:", "Target", "Verdict")
    verdicts = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        calibrate = [str(program), "calibrate", "-o", str(folder / "fitted.toml")]
        for rows, validate_y in ((300, LOGS_Y), (3000, 10 * LOGS_Y)):
            (folder / "runs.csv").write_text(run_table(rows))
            validate = [str(program), "validate", "runs.csv"]
            verdicts.append(report("validate, a generated table", validate, folder, validate_y, repeats, y_s))
            verdicts.append(report("calibrate, the same", [*calibrate, "runs.csv"], folder, TABLE_Y, 1, y_s))
        if not MEASUREMENTS.is_dir():
            print(f"\nReal machines are not timed: there are no measurements in {MEASUREMENTS}.")
            return verdicts
        for machine in machines():
            words, runs = machine.arguments(), MEASUREMENTS / machine.name
            if any(word.startswith("logs") for word in words):
                command = [*calibrate, *(word for word in words if word != "fit.csv")]
                verdicts.append(report(f"calibrate {machine.name}, logs", command, runs, LOGS_Y, repeats, y_s))
            if "fit.csv" in words:
                allowed_y = TABLE_Y_OF.get(machine.name, TABLE_Y)
                title = f"calibrate {machine.name}, with its run table"
                verdicts.append(report(title, [*calibrate, *words], runs, allowed_y, 1, y_s))
    return verdicts
