"""The benchmark's rows for the solver's error: the default tolerance against a tight one, as means over seeds."""

import json
from pathlib import Path

from benchmarks.yardstick import measure, print_header, print_row

MOST_DIFFERENCE = 0.01
TIGHT_TOLERANCE = "0.2%"

REFERENCE = "fft --platform sdumont --class B710 --ranks-per-node 10 --size 150 --grid 25x40"
FFT = "fft --size 512 --ranks 1024 --direction forward"
SLOW_NICS = f"{FFT} --ranks-per-node 1 --set nic.bandwidth=10Gb/s"  # so that the network takes nearly all the time

CASES = {  # with their seeds: step-by-step exchanges are chaotic, and need many
    "Reference FFT, p2p": (f"{REFERENCE} --exchange p2p", 3),
    "Reference FFT, pairwise": (f"{REFERENCE} --algorithm pairwise", 24),
    "FFT, 1024 nodes, hashed routing, p2p": (f"{SLOW_NICS} --exchange p2p --set fabric.routing=hashed", 3),
    "FFT, 1024 nodes, torus, p2p": (f"{SLOW_NICS} --exchange p2p --set fabric.topology=torus", 3),
    "FFT, 1024 nodes, torus, pairwise": (f"{SLOW_NICS} --set fabric.topology=torus", 8),
    "FFT, 256 nodes, tapered dragonfly, p2p": (
        f"{FFT} --ranks-per-node 4 --exchange p2p --set fabric.topology=dragonfly --set fabric.taper=2",
        3,
    ),
    "FFT, 128 GPU nodes, staged by MPI": (
        "fft --size 1024 --direction forward --platform a100-pcie --nodes 128 --library openmpi --exchange p2p",
        3,
    ),
    "FFT, bricks, p2p": (f"{FFT} --layout bricks --exchange p2p", 12),
    "FFT, 4000 nodes, pairwise": ("fft --size 1000 --ranks 4000 --ranks-per-node 1 --algorithm pairwise", 6),
    "All-to-all, 1009 nodes, linear": (
        "alltoall --ranks 1009 --ranks-per-node 1 --bytes 64KiB --algorithm linear --iterations 1",
        2,
    ),
    "Allreduce, 1000 ranks": ("allreduce --ranks 1000 --ranks-per-node 10 --bytes 4MiB", 4),
    "Ring shift, 20,003 ranks": ("sendrecv --ranks 20003 --bytes 1MiB", 2),
    "Allreduce, 512 GPU nodes, NCCL": ("allreduce --platform a100-sxm4 --nodes 512 --bytes 1GiB", 2),
    "Allgather, 256 GPU nodes, NCCL": ("allgather --platform a100-pcie --nodes 256 --bytes 256MiB", 2),
}


def report_accuracy(program: Path) -> list[bool]:
    """Print the table, and say of each row whether the default is near enough."""
    print_header("Case", "Seeds:", "Mean time, ms:", f"Against `--tolerance {TIGHT_TOLERANCE}`:", "Verdict")
    verdicts = []
    for name, (case, seeds) in CASES.items():
        command = [str(program), "run", *case.split(), "--jitter", "20%", "--seeds", str(seeds), "--json"]
        default_s, tight_s = (
            json.loads(measure(each).output)["over_seeds"]["mean_s"]
            for each in (command, [*command, "--tolerance", TIGHT_TOLERANCE])
        )
        difference = default_s / tight_s - 1
        verdicts.append(abs(difference) <= MOST_DIFFERENCE)
        print_row(name, str(seeds), f"{1e3 * default_s:.4g}", f"{difference:+.2%}", "met" if verdicts[-1] else "missed")
    return verdicts
