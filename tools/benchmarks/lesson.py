"""Time the lessons, for which a student waits."""

import json
import tempfile
from pathlib import Path

from benchmarks.yardstick import fastest, print_header, print_row


def report_lessons(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print_header("Lesson", "CPU s:", "Ratio:", "Peak MB:", "Target", "Verdict")
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        listed = json.loads(fastest([str(program), "lesson", "--json"], 1, Path(folder)).output)["lessons"]
        for words, y_over in [*((lesson["name"], 40) for lesson in listed), ("--export pages", 10)]:
            best = fastest([str(program), "lesson", *words.split()], repeats, Path(folder))
            verdicts.append(best.cpu_s <= y_s / y_over)
            print_row(
                words,
                f"{best.cpu_s:.2f}",
                f"Y/{y_s / best.cpu_s:.0f}",
                f"{best.peak_mb:.0f}",
                f"Y/{y_over}",
                "met" if verdicts[-1] else "missed",
            )
    return verdicts
