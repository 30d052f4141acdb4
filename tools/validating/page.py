"""Write docs/validation.md and its plots from the stored results, the notes and tests/validation/page.md."""

from string import Template

from validating.machine import FOLDERS, ROOT, Machine, Row, Score, error_of
from validating.plot import plot, time_text


def table(headings: list[str], alignment: str, rows: list[list[str]]) -> str:
    rule = ["--:" if side == ">" else "---" for side in alignment]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
                     for row in [headings, rule, *rows])


def score_of(rows: list[Row], field: str = "predicted_s") -> Score:
    return Score.of([error_of(row, field) for row in rows])


def is_inside(row: Row) -> bool:
    return bool(row["low_s"] <= row["measured_s"] <= row["high_s"])


def against(error: float, target_percent: float | None) -> str:
    if target_percent is None:
        return f"{error:.1%}"
    return f"{error:.1%} ({target_percent:g}%)" + (" **missed**" if 100 * error > target_percent else "")


def summary(machines: list[Machine]) -> str:
    lines = []
    for machine in (each for each in machines if "target" in each.recipe):
        name, target, rows = f"[{machine.name}](#{machine.name})", machine.recipe["target"], machine.rows("check")
        if not rows:
            lines.append([name, machine.recipe["workload"], "not yet run", "", "", "", "", ""])
            continue
        score = score_of(rows)
        lines.append([
            name, machine.recipe["workload"], str(len(rows)),
            against(score_of(rows, "data_sheet_s").median, target.get("data-sheet")),
            against(score.median, target["median"]), against(score.p90, target["p90"]), f"{score.worst:.1%}",
            f"{sum(map(is_inside, rows))} of {len(rows)}",
        ])
    headings = ["Machine", "Workload", "Runs", "Data sheets: median", "Fitted: median", "90th percentile", "Worst",
                "Inside the interval"]
    text = table(headings, "<<>>>>>>", lines)
    judged = [row for machine in machines for row in machine.rows("check")]
    if judged:
        inside, count = sum(map(is_inside, judged)), len(judged)
        text += f"\n\nIn all, {inside} of {count} runs ({inside / count:.0%}) fall inside their 90% interval."
    return text


def job_text(row: Row, among: list[Row]) -> str:
    """By the options that tell it from the others."""
    varied = [f"{name}={value}" for name, value in row["options"].items()
              if any(other["options"].get(name) != value for other in among)]
    return " ".join([row["workload"], *varied])


def row_table(rows: list[Row], among: list[Row]) -> str:
    return table(["Run", "Measured", "Predicted", "Error", "From data sheets"], "<>>>>", [
        [job_text(row, among), time_text(row["measured_s"]), time_text(row["predicted_s"]), f"{error_of(row):+.1%}",
         f"{error_of(row, 'data_sheet_s'):+.1%}"] for row in rows])


def scores_text(machine: Machine) -> str:
    seen, judged = machine.rows("fit"), machine.rows("check")
    score = score_of(seen)
    text = (f"On the {len(seen)} runs that the fit saw, the median error is {score.median:.1%} and the worst"
            f" {score.worst:.1%}; from data sheets the median is {score_of(seen, 'data_sheet_s').median:.1%}.")
    if not judged:
        return text + " No run was kept back to judge it."
    for name in sorted(set.intersection(*(set(row.get("carried", ())) for row in judged))):
        other = Score.of([row["carried"][name] / row["measured_s"] - 1 for row in judged])
        text += (f"\nOn the unseen runs, the table's own `{name}` has a median error of {other.median:.1%} and a 90th"
                 f" percentile of {other.p90:.1%}.")
    return text


def misses(machine: Machine) -> list[str]:
    judged, suspect = machine.rows("check"), machine.rows("suspect")
    parts = []
    if judged and "target" in machine.recipe:
        limit = machine.recipe["target"]["p90"]
        missed = [row for row in judged if 100 * abs(error_of(row)) > limit]
        missed.sort(key=lambda row: -abs(error_of(row)))
        parts += ([f"Every unseen run that misses by more than {limit:g}%:", row_table(missed, judged)] if missed
                  else [f"No unseen run misses by more than {limit:g}%."])
    if suspect:
        parts += ["These runs are suspect, and are not scored:", row_table(suspect, judged + suspect)]
    refused = [row for row in machine.results().get("check", []) if "refusal" in row]
    return parts + [f"Line {row['line']} of `check.csv` cannot be simulated: {row['refusal']}" for row in refused]


def section(machine: Machine) -> str:
    folder = f"../tests/validation/{machine.name}"
    parts = [f"## {machine.name}", f"{machine.recipe['about'].strip()}\nData: {machine.recipe['credit']}."]
    if not machine.rows("fit"):
        return "\n\n".join(parts + [machine.notes()]).strip()
    (ROOT / "docs/plots").mkdir(exist_ok=True)
    (ROOT / f"docs/plots/{machine.name}.svg").write_text(plot(machine))
    values = [[f"`{value['key']}`", value["start"], value["value"], f"{value['low']} to {value['high']}", value["note"]]
              for value in machine.results()["values"]]
    parts += [f"![Predicted against measured times on {machine.name}](plots/{machine.name}.svg)", scores_text(machine),
              *misses(machine), machine.notes(),
              f"The fit turns [the data sheets]({folder}/platform.toml) into [this platform]({folder}/fitted.toml):",
              table(["Value", "Before", "Fitted", "90% interval", "Note"], "<>>><", values)]
    return "\n\n".join(part for part in parts if part)


def write_page(machines: list[Machine]) -> str:
    """Return its summary."""
    page = Template((FOLDERS / "page.md").read_text()).safe_substitute(
        summary=summary(machines),
        machines="\n\n".join(map(section, sorted(machines, key=lambda each: "target" not in each.recipe))),
        sst=(FOLDERS / "sst/notes.md").read_text().strip(),
    )
    (ROOT / "docs/validation.md").write_text(page)
    return summary(machines)
