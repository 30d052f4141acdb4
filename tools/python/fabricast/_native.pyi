version: str


class InputError(ValueError):
    ...


class Job:
    def __init__(self, workload: str, options: dict[str, str], settings: list[str], /) -> None:
        ...


def run(job: Job, report: str | None, /) -> str:
    ...


def replay(trace: str, job: Job, summary: bool, report: str | None, /) -> str:
    ...


def explain(trace: str, job: Job, report: str | None, /) -> str:
    ...


def sweep(subject: str, job: Job, vary: list[str], searches: bool, output: str | None, overwrite: bool,
          report: str | None, /) -> str:
    ...


def import_machine(files: list[str], output: str, nodes: int | None, settings: list[str], /) -> str:
    ...


def calibrate(files: list[str], job: Job, output: str, fit: list[str], hold: list[str], report: str | None, /) -> str:
    ...


def validate(files: list[str], job: Job, report: str | None, /) -> str:
    ...
