"""Time `fabricast import` on generated ibnetdiscover listings: a large real fabric's size, and ten times that."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.yardstick import fastest, print_row

HOSTS_ON_LEAF = 18
LEAVES_IN_POD = 18


def listing(hosts: int) -> Iterator[str]:
    """A full fat tree of three levels, with every cable listed from both ends."""
    peers: dict[str, list[tuple[str, int]]] = defaultdict(list)

    def join(one: str, other: str) -> None:
        peers[one].append((other, len(peers[other]) + 1))
        peers[other].append((one, len(peers[one])))

    for host in range(hosts):
        leaf, slot = divmod(host, HOSTS_ON_LEAF)
        middle = f"MF0;pod{leaf // LEAVES_IN_POD}:MCS/L{slot}/U1"
        join(f"node{host:05} HCA-1", f"MF0;leaf{leaf}:MSB/U1")
        join(f"MF0;leaf{leaf}:MSB/U1", middle)
        join(middle, f"MF0;core{slot}:MCS/S{leaf % LEAVES_IN_POD}/U1")
    lids = {name: lid for lid, name in enumerate(peers, 1)}
    ids = {name: f'"{"H" if name.startswith("node") else "S"}-{lid:016x}"' for name, lid in lids.items()}
    for name, ports in peers.items():
        yield f"\nvendid=0x2c9\ndevid=0x1017\nsysimgguid={lids[name]:#x}"
        yield f'{"Ca" if name.startswith("node") else "Switch"}\t{len(ports)} {ids[name]}\t\t# "{name}"'
        for number, (peer, far_number) in enumerate(ports, 1):
            yield f'[{number}]\t{ids[peer]}[{far_number}]\t\t# "{peer}" lid {lids[peer]} 4xEDR'


def report_imports(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print()
    print_row("Import", "MB read", "CPU s", "Ratio", "Peak MB", "Target", "Verdict")
    print_row("---", "--:", "--:", "--:", "--:", "---", "---")
    verdicts = []
    for hosts, y_over in ((1400, 100), (14000, 10)):
        with tempfile.TemporaryDirectory() as folder:
            size = Path(folder, "fabric.txt").write_text("\n".join(listing(hosts)))
            best = fastest([str(program), "import", "fabric.txt", "-o", "m.toml", "--json"], repeats, Path(folder))
        verdicts.append(best.cpu_s <= y_s / y_over and json.loads(best.output)["nodes"] == hosts)
        print_row(
            f"ibnetdiscover, {hosts:,} hosts",
            f"{size / 1e6:.1f}",
            f"{best.cpu_s:.3f}",
            f"Y/{y_s / best.cpu_s:.0f}",
            f"{best.peak_mb:.0f}",
            f"Y/{y_over}",
            "met" if verdicts[-1] else "missed",
        )
    return verdicts
