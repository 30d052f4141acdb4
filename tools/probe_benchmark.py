#!/usr/bin/env python3
"""Close the loop on this computer: probe it, calibrate, predict FFTW-MPI and hpcc at other sizes, and run them.

It times real programs on all cores, so nothing else should be running. The status is 1 if a median error is above 10%.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yardstick import measure, print_row

TOOLS = Path(__file__).resolve().parent
MOST_ERROR = 0.10
SHAPE_OPTIONS = ("size", "bytes", "n", "nb", "grid")
MOST_RANKS = 8  # enough to share the memory, and the runs stay long enough to time

# Root in a container, no network but shared memory, and one thread for each rank.
ENVIRONMENT = {
    "MPICC": "mpicc.openmpi",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "HWLOC_COMPONENTS": "-gl",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Sizes:
    """None of them is in the probe."""

    fft_sides: tuple[int, ...]
    hpl_orders: tuple[int, ...]
    hpl_blocks: tuple[int, ...]


FULL = Sizes((80, 96, 120, 144, 192, 240), (3000, 5000), (96, 192))
QUICK = Sizes((24, 40), (500,), (48,))


@dataclass(frozen=True)
class Computer:
    sockets: int
    cores: int  # of one socket
    clock_mhz: float
    flops_per_cycle: int

    @staticmethod
    def find() -> "Computer":
        listing = measure(["lscpu", "--parse=socket,core"]).output.splitlines()
        cores = {tuple(line.split(",")) for line in listing if not line.startswith("#")}
        sockets = len({socket for socket, _ in cores})
        info = Path("/proc/cpuinfo").read_text()
        clock = re.search(r"cpu MHz\s*: ([\d.]+)", info)
        width = 32 if "avx512f" in info else 16 if "avx2" in info else 8
        return Computer(sockets, len(cores) // sockets, float(clock[1]) if clock else 2500, width)

    @property
    def ranks(self) -> int:
        return min(self.sockets * self.cores, MOST_RANKS)

    def machine_file(self) -> str:
        return f"""format = 1
name = "this-computer"

[classes.node]
data-sheet = "lscpu"
node.sockets = {-(-self.ranks // self.cores)}
node.memory = "{os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")} B"
cpu.part = "generic"
cpu.cores = {min(self.cores, self.ranks)}
cpu.clock = "{self.clock_mhz:.0f} MHz"
cpu.flops-per-cycle = {self.flops_per_cycle}
cpu.fft-efficiency = {{ value = "{15 if self.flops_per_cycle > 16 else 30}%", assumed = "as in the catalog's cores" }}
nic.part = "generic"
"""


def hpcc_input(sizes: Sizes, ranks: int) -> str:
    """Every order and block size, on a row and on a column of ranks, with hpcc's usual variant."""

    def listed(values: tuple[int, ...]) -> list[object]:
        return [len(values), " ".join(map(str, values))]

    head = ["Fabricast's", "benchmark", "HPL.out", 8]
    shapes = [*listed(sizes.hpl_orders), *listed(sizes.hpl_blocks), 0, 2, f"1 {ranks}", f"{ranks} 1", 16.0]
    panels = [*listed((2,)), *listed((4,)), *listed((2,)), *listed((1,))]  # right-looking, 4 columns, halves, Crout
    exchanges = [*listed((1,)), *listed((1,)), 2, 64, 0, 0, 1, 8]  # modified ring, depth 1, mixed swapping
    return "".join(f"{line}\n" for line in [*head, *shapes, *panels, *exchanges, "#", 0, 0, 0, 0])


def hpcc_kernels(output: str, ranks: int) -> str:
    """Its DGEMM and STREAM on all ranks at once, as a run table. Scale is a copy that no compiler makes a memcpy."""
    figures = dict(re.findall(r"^(\w+)=(\S+)$", output, re.MULTILINE))
    side = int(figures["DGEMM_N"])
    copied = 8 * int(figures["STREAM_VectorSize"])
    return (
        "workload,nodes,ranks,size,bytes,time_s\n"
        f"gemm,1,{ranks},{side},,{2 * side**3 / float(figures['StarDGEMM_Gflops']) / 1e9}\n"
        f"memcpy,1,{ranks},,{copied},{2 * copied / float(figures['StarSTREAM_Scale']) / 1e9}\n"
    )


def time_programs(program: str, folder: Path, computer: Computer, quick: bool) -> None:
    sizes = QUICK if quick else FULL
    launch = ["mpirun.openmpi", "-n", str(computer.ranks), "--map-by", "core", "--bind-to", "core"]
    if quick:  # it may share the computer, and be in a container that forbids copies between processes
        launch += ["--mca", "mpi_yield_when_idle", "1", "--mca", "btl_vader_single_copy_mechanism", "none"]
    measure([program, "kit", "kit"], folder)
    measure(["kit/probe/build"], folder)
    fftw = ["-lfftw3_mpi", "-lfftw3", "-lm"]
    measure([ENVIRONMENT["MPICC"], "-O2", str(TOOLS / "probe_fft.c"), "-o", "fft", *fftw], folder)
    measure([*launch, "kit/probe/probe", *(["--quick"] if quick else []), "probe.csv"], folder)
    Path(folder, "fft.csv").write_text(measure([*launch, "./fft", *map(str, sizes.fft_sides)], folder).output)
    Path(folder, "hpccinf.txt").write_text(hpcc_input(sizes, computer.ranks))
    measure([*launch, "hpcc"], folder)
    Path(folder, "kernels.csv").write_text(hpcc_kernels(Path(folder, "hpccoutf.txt").read_text(), computer.ranks))


def predictions(program: str, folder: Path, file: str, platform: str) -> list[Any]:
    command = [program, "validate", file, "--platform", platform, "--nodes", "1", "--json"]
    return list(json.loads(measure(command, folder).output)["rows"])


def report_probe(program: str, folder: Path, quick: bool) -> list[bool]:
    """Print the table, and say of FFTW-MPI and of HPL whether the median error is within the target."""
    os.environ.update(ENVIRONMENT)
    computer = Computer.find()
    if not Path(folder, "kernels.csv").exists():
        time_programs(program, folder, computer, quick)
    Path(folder, "machine.toml").write_text(computer.machine_file())
    measure([program, "calibrate", "probe.csv", "--platform", "machine.toml", "-o", "fitted.toml"], folder)
    print(f"{computer.ranks} ranks at {computer.clock_mhz:.0f} MHz.\n")
    print_row("Program", "Run", "Measured s", "Predicted s", "Error", "Without the probe")
    print_row("---", "---", "--:", "--:", "--:", "--:")
    medians = {}
    for name, file in {"FFTW-MPI": "fft.csv", "HPL": "hpccoutf.txt", "Kernels of hpcc": "kernels.csv"}.items():
        rows = predictions(program, folder, file, "fitted.toml")
        for row, before in zip(rows, predictions(program, folder, file, "machine.toml")):
            shape = [f"{key} {row['options'][key]}" for key in SHAPE_OPTIONS if key in row["options"]]
            times = [f"{row[key]:.4g}" for key in ("measured_s", "predicted_s")]
            errors = [f"{row['error']:+.1%}", f"{before['error']:+.0%}"]
            print_row(name, ", ".join([row["workload"], *shape]), *times, *errors)
        medians[name] = statistics.median(abs(row["error"]) for row in rows)
    print("\nMedian errors: " + ", ".join(f"{name} {error:.1%}" for name, error in medians.items()))
    return [quick or medians[name] <= MOST_ERROR for name in ("FFTW-MPI", "HPL")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that the loop works; its errors mean nothing")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work there, and use the timings that it holds")
    parser.add_argument("--program", default=str(TOOLS.parent / "build/bin/fabricast"), help="default: the built one")
    options = parser.parse_args()
    for program in (options.program, "mpirun.openmpi", "hpcc"):
        if shutil.which(program) is None:
            parser.error(f"cannot find {program}; run tools/setup, and install tests/packages.txt")
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        folder.mkdir(exist_ok=True)
        program = os.path.abspath(shutil.which(options.program) or "")
        return 0 if all(report_probe(program, folder, options.quick)) else 1


if __name__ == "__main__":
    sys.exit(main())
