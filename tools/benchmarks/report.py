"""What `--report` costs at 16,384 ranks: the page's size, the time to open it, and the run's time and memory."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.yardstick import fastest, measure, print_row

CASES = {
    "FFT 2048³, 128x128, p2p": "fft --size 2048 --grid 128x128 --exchange p2p",
    "FFT 2048³, 128x128, pairwise": "fft --size 2048 --grid 128x128 --algorithm pairwise",
    "Allreduce, a rank on each node": "allreduce --nodes 16384 --ranks-per-node 1 --bytes 1KiB",
}
MOST_MB = 5
MOST_OPENING_S = 2
MOST_GROWTH = 2


def screenshot_s(url: str, folder: Path) -> float:
    """The wall time for Chromium to start, draw a page from top to bottom, and end."""
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", f"--user-data-dir={folder}/profile"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    start = time.perf_counter()
    measure(["chromium", *flags, "--window-size=1280,4500", "--screenshot=page.png", url], folder)
    return time.perf_counter() - start


def opening_s(page: Path, repeats: int) -> float:
    """What the page takes beyond an empty one."""
    full, empty = (min(screenshot_s(url, page.parent) for _ in range(repeats)) for url in (page.as_uri(), "data:,"))
    return full - empty


def report_reports(program: Path, repeats: int) -> list[bool]:
    """Print the table, and say of each row whether it meets its targets."""
    if shutil.which("chromium") is None:
        print("\nReports are not timed: chromium is missing.")
        return [False]
    print()
    print_row("Report, 16,384 ranks", "MB", "Opens in s", "CPU s", "Over the run", "Peak MB", "Over the run", "Verdict")
    print_row("---", "--:", "--:", "--:", "--:", "--:", "--:", "---")
    verdicts = []
    for name, arguments in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            command = [str(program), "run", *arguments.split()]
            plain, reported = fastest(command, repeats), fastest([*command, "--report", str(page)], repeats)
            size_mb, opens_s = page.stat().st_size / 1e6, opening_s(page, repeats)
        time_ratio, memory_ratio = reported.cpu_s / plain.cpu_s, reported.peak_mb / plain.peak_mb
        is_light = max(time_ratio, memory_ratio) <= MOST_GROWTH
        verdicts.append(is_light and size_mb < MOST_MB and opens_s <= MOST_OPENING_S)
        print_row(
            name,
            f"{size_mb:.1f}",
            f"{opens_s:.2f}",
            f"{reported.cpu_s:.2f}",
            f"{time_ratio:.2f}",
            f"{reported.peak_mb:.0f}",
            f"{memory_ratio:.2f}",
            "met" if verdicts[-1] else "missed",
        )
    return verdicts
