"""Time `fabricast import` on generated listings: a large real cluster's size, and ten times that."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.yardstick import fastest, print_header, print_row

HOSTS_ON_LEAF = 18
LEAVES_IN_POD = 18


def ibnetdiscover(hosts: int) -> Iterator[str]:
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


def scontrol(hosts: int) -> Iterator[str]:
    """Nodes of seven kinds in no order, whose memory differs a little, under Slurm's tree."""
    for host in range(hosts):
        kind = host * host % 13
        yield f"NodeName=node{host:05} Arch=x86_64 CoresPerSocket={16 + 4 * kind}"
        yield f"   CPUAlloc=0 CPUTot={32 + 8 * kind} CPULoad=0.01\n   AvailableFeatures=rack{host // 72}"
        yield f"   Gres={'gpu:a100:4(S:0-1)' if kind == 1 else '(null)'}\n   OS=Linux 5.14.0 #1 SMP"
        yield f"   RealMemory={257000 + host % 97} Sockets=2 Boards=1\n   State=IDLE ThreadsPerCore=1"
        yield f"   Partitions=all,kind{kind}\n"
    firsts = range(0, hosts, HOSTS_ON_LEAF)
    for leaf, first in enumerate(firsts):
        yield f"SwitchName=leaf{leaf} Nodes=node[{first:05}-{min(first + HOSTS_ON_LEAF, hosts) - 1:05}]"
    yield f"SwitchName=top Switches=leaf[0-{len(firsts) - 1}]"


def report_imports(program: Path, repeats: int, y_s: float) -> list[bool]:
    """Print the table, and say of each row whether it meets its target."""
    print_header("Import", "MB read:", "CPU s:", "Ratio:", "Peak MB:", "Target", "Verdict")
    verdicts = []
    for listing, (hosts, y_over) in product((ibnetdiscover, scontrol), ((1400, 100), (14000, 10))):
        with tempfile.TemporaryDirectory() as folder:
            size = Path(folder, "listing").write_text("\n".join(listing(hosts)))
            best = fastest([str(program), "import", "listing", "-o", "m.toml", "--json"], repeats, Path(folder))
        verdicts.append(best.cpu_s <= y_s / y_over and json.loads(best.output)["nodes"] == hosts)
        print_row(
            f"{listing.__name__}, {hosts:,} hosts",
            f"{size / 1e6:.1f}",
            f"{best.cpu_s:.3f}",
            f"Y/{y_s / best.cpu_s:.0f}",
            f"{best.peak_mb:.0f}",
            f"Y/{y_over}",
            "met" if verdicts[-1] else "missed",
        )
    return verdicts
