"""What the benchmark measures with: process accounting, and stock SMPI on a pencil FFT."""

import functools
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

LONGEST_REPEATED_S = 5  # a longer run evens out its own noise


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*titles: str) -> None:
    """Start a Markdown table. A title that ends in a colon heads a column of numbers."""
    print()
    print_row(*(title.removesuffix(":") for title in titles))
    print_row(*("--:" if title.endswith(":") else "---" for title in titles))


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    peak_mb: float
    output: str
    log: str


def measure(command: list[str], folder: Path | None = None) -> Usage:
    """Run a command. What wait4 reports includes the children that the command waited for."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        log.seek(0)
        if process.returncode != 0:
            sys.exit(f"{' '.join(command)} ended with status {process.returncode}:\n{log.read()}")
        return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.read(), log.read())


def fastest(command: list[str], repeats: int, folder: Path | None = None) -> Usage:
    usages = [measure(command, folder)]
    while len(usages) < repeats and usages[0].cpu_s < LONGEST_REPEATED_S:
        usages.append(measure(command, folder))
    return min(usages, key=lambda usage: usage.cpu_s)


def judge(name: str, usage: Usage, y_s: float, y_over: int) -> bool:
    """Print a row of CPU time, ratio, peak memory, target and verdict, and say whether the target is met."""
    met = usage.cpu_s <= y_s / y_over
    figures = [f"{usage.cpu_s:.3f}", f"Y/{y_s / usage.cpu_s:.0f}", f"{usage.peak_mb:.0f}"]
    print_row(name, *figures, f"Y/{y_over}", "met" if met else "missed")
    return met


@dataclass(frozen=True)
class SmpiRun:
    cpu_s: float
    predicted_s: float


def run_smpi(folder: Path, ranks: int, settings: Sequence[str] = ()) -> SmpiRun:
    """Replay the folder's index, hosts and tree.xml, with SimGrid's corrections for TCP off."""
    command = f"smpirun -np {ranks} -platform tree.xml -hostfile hosts -replay index --log=root.fmt:%.12r%e%m%n".split()
    exact = ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"]
    usage = measure(command + [f"--cfg={setting}" for setting in (*exact, *settings)], folder)
    return SmpiRun(usage.cpu_s, float(re.findall(r"(\S+) Simulation time", usage.log)[-1]))


@dataclass(frozen=True)
class SmpiCase:
    """A pencil FFT, forward and backward, as a time-independent trace on a non-blocking two-level fat tree."""

    a: int
    b: int
    ranks_per_node: int
    size: int = 150

    def share(self, parts: int, part: int) -> int:
        return len(range(part, self.size, parts))

    def actions(self, rank: int) -> Iterator[str]:
        row, column = divmod(rank, self.a)
        lines = self.share(self.a, column) * self.share(self.b, row)
        near, far = (self.a, column, 1), (self.b, row, self.a)
        yield "init"
        for members, position, stride in (near, far, far, near):
            yield f"compute {round(5 * lines * self.size * math.log2(self.size))}"
            others = [(position + step) % members for step in range(1, members)]
            for call in ("irecv", "isend"):
                for other in others:  # peer, tag, count and the type MPI_CHAR
                    yield f"{call} {rank + (other - position) * stride} 0 {16 * lines * self.share(members, other)} 2"
            yield "waitall"
        yield "finalize"

    def platform(self) -> str:
        nodes = math.ceil(self.a * self.b / self.ranks_per_node)
        per_leaf = math.ceil(math.sqrt(nodes))
        leaves = math.ceil(nodes / per_leaf)
        return (
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            '<platform version="4.1">\n<zone id="machine" routing="Full">\n'
            f'<cluster id="tree" prefix="node" suffix="" radical="0-{per_leaf * leaves - 1}" '
            f'core="{self.ranks_per_node}" speed="10Gf" bw="12.5GBps" lat="300ns" loopback_bw="40GBps" '
            f'loopback_lat="200ns" topology="FAT_TREE" topo_parameters="2;{per_leaf},{leaves};1,{per_leaf};1,1"/>\n'
            "</zone>\n</platform>\n"
        )

    def files(self) -> Iterator[tuple[str, list[str]]]:
        """One at a time, because the peak memory of this script is a floor under that of its children."""
        ranks = range(self.a * self.b)
        for rank in ranks:
            yield f"{rank}.ti", [f"{rank} {action}" for action in self.actions(rank)]
        yield "index", [f"{rank}.ti" for rank in ranks]
        yield "hosts", [f"node{rank // self.ranks_per_node}" for rank in ranks]
        yield "tree.xml", [self.platform()]

    def write(self, folder: Path) -> None:
        for name, lines in self.files():
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines))

    @functools.cache
    def on_smpi(self) -> SmpiRun:
        print(f"Timing SMPI on {self.a * self.b} ranks...", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            self.write(Path(folder))
            return run_smpi(Path(folder), self.a * self.b)


REFERENCE_CASE = SmpiCase(25, 40, ranks_per_node=10)
QUICK_CASE = SmpiCase(20, 20, ranks_per_node=16)
