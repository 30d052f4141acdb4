"""A measured machine's folder in tests/validation, and the scores of its stored results."""

import json
import statistics
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ROOT / "tests/validation"
MEASUREMENTS = ROOT.parent / "shared/measurements"
FORMAT = 1  # of recipes and of results

Row = dict[str, Any]


def error_of(row: Row, field: str = "predicted_s") -> float:
    return float(row[field] / row["measured_s"] - 1)


@dataclass(frozen=True)
class Score:
    """The sizes of the errors, with percentiles interpolated as `fabricast validate` does."""

    median: float
    p90: float
    worst: float

    @staticmethod
    def of(errors: list[float]) -> "Score":
        sizes = [abs(error) for error in errors]
        p90 = statistics.quantiles(sizes, n=10, method="inclusive")[-1] if len(sizes) > 1 else sizes[0]
        return Score(statistics.median(sizes), p90, max(sizes))


def checked(path: Path, contents: dict[str, Any]) -> dict[str, Any]:
    if contents.get("format") != FORMAT:
        sys.exit(f"{path}: only format {FORMAT} can be read")
    return contents


class Machine:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.plain, self.fitted = folder / "platform.toml", folder / "fitted.toml"
        self.recipe = checked(folder / "recipe.toml", tomllib.loads((folder / "recipe.toml").read_text()))

    def arguments(self) -> list[str]:
        """Of `calibrate`, without its output."""
        words = [word.replace("{here}", str(self.folder)) for word in self.recipe["calibrate"]]
        return [*words, "--platform", str(self.plain)]

    def results(self) -> dict[str, Any]:
        """Empty if it was never fitted."""
        path = self.folder / "results.json"
        return checked(path, json.loads(path.read_text())) if path.is_file() else {}

    def store(self, results: dict[str, Any]) -> None:
        """With a line for each row, so that a change is easy to review."""
        lists = [
            f'"{name}": [\n  ' + ",\n  ".join(json.dumps(item) for item in items) + "\n]"
            for name, items in results.items()
            if name != "format"
        ]
        (self.folder / "results.json").write_text(f'{{"format": {FORMAT},\n' + ",\n".join(lists) + "}\n")

    def rows(self, part: str) -> list[Row]:
        """Those of `fit`, `check` or `suspect` that ran."""
        return [row for row in self.results().get(part, []) if "refusal" not in row]

    def notes(self) -> str:
        path = self.folder / "notes.md"
        return path.read_text().strip() if path.is_file() else ""


def machines() -> list[Machine]:
    return [Machine(recipe.parent) for recipe in sorted(FOLDERS.glob("*/recipe.toml"))]
