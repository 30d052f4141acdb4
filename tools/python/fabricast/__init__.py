"""Predicts how long communication-bound codes take on a cluster.

Each function is the command of its name, and returns what that prints with --json. Keywords are the command's options,
with _ for - and `class_` for --class; `settings` holds those of --set. Bad input raises InputError.
"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

from . import _native
from ._native import InputError

__all__ = ["InputError", "calibrate", "explain", "import_machine", "replay", "run", "search", "sweep", "validate"]
__version__ = _native.version

Document: TypeAlias = dict[str, Any]
Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Value: TypeAlias = Path | SupportsFloat
Values: TypeAlias = Value | Iterable[Value]
Settings: TypeAlias = Mapping[str, Values | None] | None
Axes: TypeAlias = Mapping[str, Value | Iterable[Values | None]] | None


def _texts(values: Values) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [text for value in values for text in _texts(value)]
    if isinstance(values, bool):
        return ["yes" if values else "no"]
    return [os.fspath(values) if isinstance(values, os.PathLike) else str(values)]


def _text(name: str, values: Values | None) -> str:
    return "" if values is None else ("x" if name in ("size", "grid") else ",").join(_texts(values))


def _path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def _name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def _pairs(settings: Settings) -> list[str]:
    return [f"{_name(key)}={_text(key, values)}" for key, values in (settings or {}).items() if values is not None]


def _axis(key: str, values: Value | Iterable[Values | None]) -> str:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return ",".join(f'"{_text(key, value)}"' for value in values)
    return _text(key, values)


def _axes(vary: Axes) -> list[str]:
    return _pairs({key: _axis(key, values) for key, values in (vary or {}).items()})


def _job(workload: str, settings: Settings, options: Mapping[str, Values | None]) -> _native.Job:
    given = {_name(key): _text(key, values) for key, values in options.items() if values is not None}
    return _native.Job(workload, given, _pairs(settings))


def _read(document: str) -> Document:
    return dict(json.loads(document))


def run(workload: str, *, settings: Settings = None, report: Path | None = None, **options: Values | None) -> Document:
    """Predicts a workload. With a list of sizes or an HPL.dat, each run is under "results"."""
    return _read(_native.run(_job(workload, settings, options), _path(report)))


def replay(trace: Path, *, settings: Settings = None, summary: bool = False, report: Path | None = None,
           **options: Values | None) -> Document:
    """Predicts a recorded trace."""
    return _read(_native.replay(os.fspath(trace), _job("", settings, options), summary, _path(report)))


def explain(workload: str = "", *, trace: Path = "", settings: Settings = None, report: Path | None = None,
            **options: Values | None) -> Document:
    """Names the bottleneck of a workload or a trace, and ranks the "upgrades"."""
    return _read(_native.explain(os.fspath(trace), _job(workload, settings, options), _path(report)))


def sweep(workload: str = "", *, study: Path = "", vary: Axes = None, settings: Settings = None,
          output: Path | None = None, overwrite: bool = False, report: Path | None = None,
          **options: Values | None) -> Document:
    """Runs a workload, or a `study` (a file, a built-in one or a trace), at each point of `vary`. See "rows"."""
    job = _job(workload, settings, options)
    return _read(_native.sweep(os.fspath(study), job, _axes(vary), False, _path(output), overwrite, _path(report)))


def search(workload: str = "", *, study: Path = "", vary: Axes = None, settings: Settings = None,
           output: Path | None = None, overwrite: bool = False, report: Path | None = None,
           **options: Values | None) -> Document:
    """As `sweep`, and finds the best point. With nothing varied, it tunes the workload's options."""
    job = _job(workload, settings, options)
    return _read(_native.sweep(os.fspath(study), job, _axes(vary), True, _path(output), overwrite, _path(report)))


def import_machine(files: Paths, output: Path, *, nodes: int | None = None, settings: Settings = None) -> Document:
    """Writes a machine file from the output of a cluster's tools."""
    return _read(_native.import_machine(_texts(files), os.fspath(output), nodes, _pairs(settings)))


def calibrate(files: Paths, output: Path, *, fit: Iterable[str] = (), hold: Iterable[str] = (),
              settings: Settings = None, report: Path | None = None, **options: Values | None) -> Document:
    """Fits a platform to logs and run tables, and writes it. See "values"."""
    job = _job("", settings, options)
    return _read(_native.calibrate(_texts(files), job, os.fspath(output), _texts(fit), _texts(hold), _path(report)))


def validate(files: Paths, *, settings: Settings = None, report: Path | None = None,
             **options: Values | None) -> Document:
    """Sets predictions beside logs and run tables. See "rows" and "summary"."""
    return _read(_native.validate(_texts(files), _job("", settings, options), _path(report)))
