"""One machine's predictions against its measurements, as SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from validating.machine import Machine, Row, error_of

SIDE, TOP, LEFTS, WIDTH, HEIGHT = 300, 40, (70, 450), 780, 390
GRID, INK = "#e2e2e2", "#333"
# Part, field, legend and colour. Rows that do not judge the fit are hollow.
SERIES = (
    ("check", "data_sheet_s", "data sheets alone", "#999"),
    ("fit", "predicted_s", "seen by the fit", "#009e73"),
    ("suspect", "predicted_s", "suspect, not scored", "#d55e00"),
    ("check", "predicted_s", "unseen, with 90% interval", "#0072b2"),
)


def time_text(seconds: float) -> str:
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e-3), ("us", 1e-6)) if seconds >= pair[1] * 0.9995),
                       ("ns", 1e-9))
    return f"{seconds / scale:.4g} {unit}"


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: list[tuple[float, str]]
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        """A value beyond the axis stands at its end."""
        inside = min(max(value, self.low), self.high)
        return (self.scale(inside) - self.scale(self.low)) / (self.scale(self.high) - self.scale(self.low))


def time_axis(title: str, times: list[float]) -> Axis:
    low, high = min(times) / 1.3, max(times) * 1.3
    decades = math.log10(high / low)
    steps = (1, 2, 5) if decades < 2.2 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)), 1 if decades < 7 else 2)
    ticks = [step * 10.0**power for power in powers for step in steps]
    return Axis(title, low, high, [(tick, time_text(tick)) for tick in ticks if low <= tick <= high], math.log)


def error_axis(errors: list[float]) -> Axis:
    reach = next((each for each in (0.1, 0.2, 0.4, 0.6) if max(abs(error) for error in errors) < each), 1.0)
    ticks = [reach * half / 2 for half in range(-2, 3)]
    return Axis("error after the fit", -reach, reach, [(tick, f"{tick:+.0%}" if tick else "0") for tick in ticks])


def add(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> None:
    words = {name.replace("_", "-"): value if isinstance(value, str) else f"{value:.4g}"
             for name, value in attributes.items()}
    SubElement(parent, tag, words).text = text


@dataclass(frozen=True)
class Panel:
    svg: Element
    left: int
    across: Axis
    up: Axis

    def x(self, value: float) -> float:
        return self.left + SIDE * self.across.share(value)

    def y(self, value: float) -> float:
        return TOP + SIDE * (1 - self.up.share(value))

    def line(self, start: tuple[float, float], end: tuple[float, float], colour: str, **style: str) -> None:
        add(self.svg, "line", x1=self.x(start[0]), y1=self.y(start[1]), x2=self.x(end[0]), y2=self.y(end[1]),
            stroke=colour, **style)

    def draw_frame(self) -> None:
        for value, label in self.across.ticks:
            self.line((value, self.up.low), (value, self.up.high), GRID)
            add(self.svg, "text", label, x=self.x(value), y=TOP + SIDE + 16, text_anchor="middle")
        for value, label in self.up.ticks:
            self.line((self.across.low, value), (self.across.high, value), GRID)
            add(self.svg, "text", label, x=self.left - 6, y=self.y(value) + 4, text_anchor="end")
        add(self.svg, "rect", x=self.left, y=TOP, width=SIDE, height=SIDE, fill="none", stroke=INK)
        add(self.svg, "text", self.across.title, x=self.left + SIDE / 2, y=TOP + SIDE + 36, text_anchor="middle")
        add(self.svg, "text", self.up.title, text_anchor="middle",
            transform=f"translate({self.left - 52} {TOP + SIDE // 2}) rotate(-90)")


def add_dot(svg: Element, x: float, y: float, colour: str, is_filled: bool) -> None:
    add(svg, "circle", cx=x, cy=y, r=3, stroke=colour, fill=colour if is_filled else "none")


def draw_row(row: Row, field: str, colour: str, is_judged: bool, panels: tuple[Panel, Panel]) -> None:
    times, errors = panels
    measured = row["measured_s"]
    if is_judged:
        times.line((measured, row["low_s"]), (measured, row["high_s"]), colour, opacity="0.4")
        errors.line((measured, error_of(row, "low_s")), (measured, error_of(row, "high_s")), colour, opacity="0.25")
    add_dot(times.svg, times.x(measured), times.y(row[field]), colour, is_judged)
    if field == "predicted_s":
        add_dot(errors.svg, errors.x(measured), errors.y(error_of(row)), colour, is_judged)


def plot(machine: Machine) -> str:
    shown = [(machine.rows(part), field, legend, colour) for part, field, legend, colour in SERIES]
    if not machine.rows("check"):
        shown[0] = (machine.rows("fit"), *shown[0][1:])
    times = [row[name] for rows, field, _, _ in shown for row in rows for name in (field, "measured_s")]
    errors = [error_of(row) for part in ("fit", "check", "suspect") for row in machine.rows(part)]
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {HEIGHT}",
                          "width": str(WIDTH), "height": str(HEIGHT), "font-family": "sans-serif", "font-size": "12",
                          "fill": INK})
    add(svg, "title", f"{machine.name}: predicted against measured time")
    add(svg, "rect", width=WIDTH, height=HEIGHT, fill="white")
    measured = time_axis("measured", times)
    panels = (Panel(svg, LEFTS[0], measured, time_axis("predicted", times)),
              Panel(svg, LEFTS[1], measured, error_axis(errors)))
    for panel in panels:
        panel.draw_frame()
    panels[0].line((measured.low, measured.low), (measured.high, measured.high), INK)
    panels[1].line((measured.low, 0), (measured.high, 0), INK)
    for sign in (-1, 1) if "target" in machine.recipe else ():
        limit = sign * machine.recipe["target"]["p90"] / 100
        panels[1].line((measured.low, limit), (measured.high, limit), INK, stroke_dasharray="4 4")
    for place, (rows, field, legend, colour) in enumerate(series for series in shown if series[0]):
        is_judged = legend == SERIES[-1][2]
        add_dot(svg, LEFTS[0] + 165 * place, TOP - 20, colour, is_judged)
        add(svg, "text", legend, x=LEFTS[0] + 165 * place + 9, y=TOP - 16)
        for row in rows:
            draw_row(row, field, colour, is_judged, panels)
    return tostring(svg, encoding="unicode").replace("><", ">\n<") + "\n"
