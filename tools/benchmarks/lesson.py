"""Time the lessons, for which a student waits."""

import json
import tempfile
from pathlib import Path

from benchmarks.yardstick import fastest, judge, print_header


def report_lessons(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print_header("Lesson", "CPU s:", "Ratio:", "Peak MB:", "Target", "Verdict")
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        listed = json.loads(fastest([str(program), "lesson", "--json"], 1, Path(folder)).output)["lessons"]
        for words, y_over in [*((lesson["name"], 40) for lesson in listed), ("--export pages", 10)]:
            best = fastest([str(program), "lesson", *words.split()], repeats, Path(folder))
            verdicts.append(judge(words, best, y_s, y_over))
    return verdicts
