"""The benchmark's rows for `replay`: agreement with SMPI on the same files, speed, and memory."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.yardstick import QUICK_CASE, REFERENCE_CASE, SmpiCase, Usage, fastest, print_header, print_row, run_smpi

MOST_DIFFERENCE = 0.05
MOST_MB = 300
FEW_DESCRIPTORS = 64

# Each collective as `--algorithm linear` runs it. SMPI builds this allreduce from the reduce and the bcast.
LINEAR_ON_SMPI = [
    "smpi/barrier:ompi_basic_linear",
    "smpi/bcast:flattree",
    "smpi/reduce:ompi_basic_linear",
    "smpi/allreduce:redbcast",
    "smpi/gather:ompi_basic_linear",
    "smpi/scatter:ompi_basic_linear",
    "smpi/alltoall:basic_linear",
    "smpi/alltoallv:ompi_basic_linear",
]


@dataclass(frozen=True)
class Row:
    name: str
    ours: Usage
    smpi_predicted_s: float | None = None
    smpi_cpu_s: float | None = None
    times_faster: int | None = None  # the target, if there is one

    def report(self) -> bool:
        predicted_s = json.loads(self.ours.output)["time_s"]
        difference = predicted_s / self.smpi_predicted_s - 1 if self.smpi_predicted_s else 0
        ratio = (self.smpi_cpu_s or 0) / self.ours.cpu_s
        met = bool(abs(difference) <= MOST_DIFFERENCE and ratio >= (self.times_faster or 0))
        met = met and self.ours.peak_mb <= MOST_MB
        print_row(
            self.name,
            f"{predicted_s:.4g}",
            f"{difference:+.1%}" if self.smpi_predicted_s else "",
            f"{self.ours.cpu_s:.3f}",
            f"1/{ratio:.0f} (1/{self.times_faster})" if self.times_faster else "",
            f"{self.ours.peak_mb:.0f}",
            "met" if met else "missed",
        )
        return met


def write_halo(folder: Path, ranks: int, operations: int) -> None:
    """A file for each rank, which computes and trades with its two neighbours until all have done `operations`."""
    for rank in range(ranks):
        peers = ((rank - 1) % ranks, (rank + 1) % ranks)
        step = ["compute 1e6", *(f"{call} {peer} 0 100000" for call in ("irecv", "isend") for peer in peers), "waitall"]
        text = "".join(f"{rank} {action}\n" for action in step)
        Path(folder, f"{rank}.ti").write_text(text * -(-operations // (ranks * len(step))))
    Path(folder, "index").write_text("".join(f"{rank}.ti\n" for rank in range(ranks)))


def write_beside(folder: Path, trace: Path) -> int:
    """Put a user's trace, or index, on a tree with a node for each rank. Returns the ranks."""
    lines = trace.read_text().split("\n")
    listed = [trace.parent / line for line in lines if line and (trace.parent / line).is_file()]
    ranks = len(listed) or 1 + max(int(line.split()[0]) for line in lines if line[:1].isdigit())
    SmpiCase(ranks, 1, ranks_per_node=1).write(folder)
    for number, path in enumerate(listed or [trace]):  # SMPI drops a last line that has no newline
        Path(folder, f"{number}.ti").write_text(path.read_text() + "\n")
    Path(folder, "index").write_text("".join(f"{number}.ti\n" for number in range(len(listed) or 1)))
    return ranks


def rows(program: Path, repeats: int, known_y_s: float | None, traces: list[Path]) -> Iterator[Row]:
    replay = ["prlimit", f"--nofile={FEW_DESCRIPTORS}", str(program), "replay", "index", "--json"]
    on_tree = [*replay, "--platform", "tree.xml", "--hostfile", "hosts"]
    for case, times_faster in ((REFERENCE_CASE, 500), (QUICK_CASE, 60)):
        with tempfile.TemporaryDirectory() as name:
            case.write(Path(name))
            ours = fastest(on_tree, repeats, Path(name))
        title = f"FFT 150³, {case.a}x{case.b}"
        if case == REFERENCE_CASE and known_y_s:
            yield Row(title, ours, None, known_y_s, times_faster)
        else:
            yield Row(title, ours, case.on_smpi().predicted_s, case.on_smpi().cpu_s, times_faster)
    for ranks in (64, 16384):
        with tempfile.TemporaryDirectory() as name:
            write_halo(Path(name), ranks, 10_000_000)
            yield Row(f"Ten million operations in {ranks:,} files", fastest(replay, 1, Path(name)))
    for trace in traces:
        with tempfile.TemporaryDirectory() as name:
            smpi = run_smpi(Path(name), write_beside(Path(name), trace), LINEAR_ON_SMPI)
            yield Row(trace.name, fastest([*on_tree, "--algorithm", "linear"], 1, Path(name)), smpi.predicted_s)


def report_traces(program: Path, repeats: int, known_y_s: float | None, traces: list[Path]) -> list[bool]:
    """Print the table, and say of each row whether it is as it should be. A known Y saves running SMPI for it."""
    print_header("Trace", "Predicted s:", "Against SMPI:", "CPU s:", "Of SMPI's (target):", "Peak MB:", "Verdict")
    return [row.report() for row in rows(program, repeats, known_y_s, traces)]
