"""The benchmark's survey of cases that nothing was tuned to: each workload, library, fabric and trace format."""

import json
import tempfile
from pathlib import Path

from benchmarks.trace_inputs import write_traces
from benchmarks.yardstick import Usage, fastest, measure, print_header, print_row

START_UP_Y_OVER = 2000
MILLION_MESSAGES_Y_OVER = 200
JITTER = ["--jitter", "20%", "--json"]

FFT = "fft --size 1000 --ranks 4000"
LARGE_FFT = "fft --size 2000"
SPREAD = f"{FFT} --ranks-per-node 16"
LONE = f"{FFT} --ranks-per-node 1"
P2P = "--exchange p2p"
PAIRWISE = "--algorithm pairwise"
ALLTOALL = "alltoall --ranks 1009 --iterations 1"
TORUS = "--set fabric.topology=torus"

RUNS = {
    "Ping-pong": "pingpong",
    "FFT, 7 ranks": "fft --size 64 --ranks 7",
    "FFT, 4000 ranks, 64 to a node": FFT,
    "  pipelined": f"{FFT} --exchange pipelined",
    "  bricks, p2p": f"{FFT} --layout bricks {P2P}",
    "  cyclic placement, p2p": f"{FFT} --placement cyclic {P2P}",
    "FFT, 709 ranks, slabs, MPICH": "fft --size 1000 --ranks 709 --layout slabs --exchange alltoall --library mpich",
    "FFT, 4000 ranks, 16 to a node": SPREAD,
    "  random placement, p2p": f"{SPREAD} --platform sdumont --placement random {P2P}",
    "  hashed routing, taper 4:1, p2p": f"{SPREAD} --set fabric.routing=hashed --set fabric.taper=4 {P2P}",
    "  background load": f"{SPREAD} --set background.load=50%",
    "  faults": f"{SPREAD} --set fault.dead-links=node.leaf0.up0 --set fault.slow-links=node.leaf1.up3:25%",
    "  dragonfly": f"{SPREAD} --set fabric.topology=dragonfly",
    "  dragonfly+, adaptive": f"{SPREAD} --set fabric.topology=dragonfly+ --set fabric.routing=adaptive",
    "  torus": f"{SPREAD} {TORUS}",
    "  graph": f"{SPREAD} --platform graph.toml",
    "FFT, 3750 ranks, mixed classes": "fft --size 1000 --platform sdumont --partition het_scal --device cpu "
    "--nodes 750 --ranks-per-node 5",
    "FFT, 4000 ranks, 1 to a node, pairwise": f"{LONE} {PAIRWISE}",
    "  p2p": f"{LONE} {P2P}",
    "  dragonfly, p2p": f"{LONE} --set fabric.topology=dragonfly {P2P}",
    "  torus, pairwise": f"{LONE} {TORUS} {PAIRWISE}",
    "  torus, p2p": f"{LONE} {TORUS} {P2P}",
    "FFT, 16,384 nodes, torus, forward": f"{LARGE_FFT} --nodes 16384 --ranks-per-node 1 --direction forward {TORUS}",
    "FFT, 1600 GPUs, NCCL, rails": f"{LARGE_FFT} --platform a100-sxm4 --nodes 400 --set fabric.topology=rail-optimised",
    "FFT, 400 GPU nodes, staged by MPI": f"{LARGE_FFT} --platform a100-pcie --nodes 400 --library openmpi {P2P}",
    "All-to-all, 1009 ranks, MPICH": f"{ALLTOALL} --ranks-per-node 4 --bytes 4KiB --library mpich",
    "  linear, 1 to a node": f"{ALLTOALL} --ranks-per-node 1 --bytes 64KiB --algorithm linear",
    "All-to-all, 128 GPU nodes, NCCL": "alltoall --platform a100-sxm4 --nodes 128 --bytes 1GiB --iterations 1",
    "Allreduce, 10,007 ranks": "allreduce --ranks 10007 --ranks-per-node 8 --bytes 64MiB",
    "Allreduce, 512 GPU nodes, NCCL": "allreduce --platform a100-sxm4 --nodes 512 --bytes 1GiB",
    "Allgather, 1009 ranks": "allgather --ranks 1009 --ranks-per-node 2 --bytes 1MiB",
    "Reduce-scatter, 1009 ranks": "reduce-scatter --ranks 1009 --bytes 1MiB",
    "Broadcast, 10,007 ranks": "bcast --ranks 10007 --bytes 16MiB",
    "Gather, 50,021 ranks": "gather --ranks 50021 --bytes 64KiB",
    "Barrier, 65,537 ranks": "barrier --ranks 65537",
    "Ring shift, 100,003 ranks": "sendrecv --ranks 100003 --bytes 1MiB",
    "Bandwidth, 1000 pairs": "bandwidth --ranks 2000 --nodes 100 --bytes 1MiB",
    "HPL, 499 ranks": "hpl --ranks 499 --ranks-per-node 8 --n 300000",
    "HPL-AI, 128 GPU nodes": "hpl-ai --platform a100-sxm4 --nodes 128",
}

TRACED = f"fft --size 600 --ranks 2500 {P2P}"
REPLAYS = {
    "Trace of an FFT, 2500 ranks": "fft.trace",
    "  gzipped": "fft.trace.gz",
    "  in SimGrid's format": "fft.ti",
    "  on a SimGrid XML platform": "fft.ti --platform tree.xml --hostfile tree.hosts",
    "Recorded stencil with sums, 1009 ranks": "recorded --placement recorded",
    "  with wildcards left open": "wildcards",
    "  in OTF2": "score-p",
    "GOAL schedule, 1009 ranks": "steps.goal",
    "  with sends that nothing waits for": "loose.goal",
}

GRAPH = """extends = "generic"
[fabric]
topology = "graph"
cables = "leaf[0-24] spine[0-4] x2"
attach = "{}"
""".format("; ".join(f"leaf{leaf} node-[{10 * leaf}-{10 * leaf + 9}]" for leaf in range(25)))


def write_inputs(program: Path, folder: Path) -> None:
    Path(folder, "graph.toml").write_text(GRAPH)
    write_traces(folder)
    for arguments in (
        f"trace {TRACED} -o fft.trace",
        f"trace {TRACED} -o fft.trace.gz",
        f"trace {TRACED} -o fft.ti --format simgrid",
        "platform export --ranks 2500 -o tree.xml",
    ):
        measure([str(program), *arguments.split()], folder)


def report_path(name: str, usage: Usage, y_s: float) -> bool:
    messages: int = json.loads(usage.output)["messages"]
    allowed_s = y_s / START_UP_Y_OVER + y_s / MILLION_MESSAGES_Y_OVER * messages / 1e6
    print_row(
        name.replace("  ", "… "),
        f"{messages:,}",
        f"{usage.cpu_s:.3f}",
        f"{usage.cpu_s / allowed_s:.0%}",
        f"{usage.peak_mb:.0f}",
        "met" if usage.cpu_s <= allowed_s else "missed",
    )
    return usage.cpu_s <= allowed_s


def report_paths(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets the target. A name that is indented varies the last."""
    print_header("Path", "Messages:", "CPU s:", "Of the time allowed:", "Peak MB:", "Verdict")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(program, Path(folder))
        return [
            report_path(name, fastest([str(program), command, *case.split(), *JITTER], repeats, Path(folder)), y_s)
            for command, cases in (("run", RUNS), ("replay", REPLAYS))
            for name, case in cases.items()
        ]
