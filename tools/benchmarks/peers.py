"""The benchmark's rows beside other simulators. docs/speed.md says how those were measured."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.yardstick import fastest, print_header, print_row

REFERENCE = "--size 150 --grid 25x40 --ranks-per-node 10"
PAIRWISE = "--algorithm pairwise"


@dataclass(frozen=True)
class Peer:
    case: str
    simulator: str
    y_over: int  # with the Y of the computer that ran it
    peak_mb: str
    fft_options: str  # the same exchanges here


PEERS = [
    Peer("Reference FFT", "SMPI 3.32", 1, "", f"{REFERENCE} --exchange p2p"),
    Peer("The same, real and pairwise", "SST merlin and ember", 17, "202", f"{REFERENCE} --transform r2c {PAIRWISE}"),
    Peer("Four pairwise exchanges, 1024 ranks", "LogGOPSim", 700, "16", f"--size 256 --grid 32x32 {PAIRWISE}"),
    Peer("The same on 4096 ranks", "LogGOPSim", 80, "102", f"--size 1024 --grid 64x64 {PAIRWISE}"),
    Peer("4096 ranks, all posted at once", "LogGOPSim", 5, "190", "--size 1024 --grid 64x64 --exchange p2p"),
]


def report_peers(program: Path, repeats: int, y_s: float) -> None:
    print_header("Case", "Simulator", "Its CPU time:", "Its MB:", "Ours:", "Our MB:", "Times faster:")
    for peer in PEERS:
        ours = fastest([str(program), "run", "fft", *peer.fft_options.split(), "--jitter", "20%"], repeats)
        y_over = y_s / ours.cpu_s
        theirs = "Y" if peer.y_over == 1 else f"Y/{peer.y_over}"
        faster = f"{y_over / peer.y_over:.{0 if y_over >= 10 * peer.y_over else 1}f}"
        print_row(peer.case, peer.simulator, theirs, peer.peak_mb, f"Y/{y_over:.0f}", f"{ours.peak_mb:.0f}", faster)
