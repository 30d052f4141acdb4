"""Traces of other people's programs, for the table of paths."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.yardstick import measure

RANKS = 1009
STENCIL_STEPS = 50
FACE_OFFSETS = (1, -1, 10, -10, 100, -100)


def goal_shifts(ranks: int, steps: int, awaited: str) -> Iterator[str]:
    """The first steps of a pairwise all-to-all. Each awaits the last one's receive (r), and perhaps its send (s)."""
    yield f"num_ranks {ranks}\n"
    for rank in range(ranks):
        yield f"rank {rank} {{\n"
        for step in range(1, steps + 1):
            yield f"s{step}: send 4096b to {(rank + step) % ranks} tag 0\n"
            yield f"r{step}: recv 4096b from {(rank - step) % ranks} tag 0\n"
            if step > 1:
                yield from (f"{call}{step} requires {last}{step - 1}\n" for call in "sr" for last in awaited)
        yield "}\n"


def recorded_stencil(rank: int, says_what_matched: bool) -> Iterator[str]:
    """A rank's file, as the recorder writes it. Each step takes six faces from any source, and ends in a sum."""
    faces = len(FACE_OFFSETS)
    step = ["compute 200317ns", *(f"irecv any {face} tag={face} took=512ns" for face in range(faces))]
    for face, offset in enumerate(FACE_OFFSETS):
        step.append(f"isend {(rank + offset) % RANKS} 20000 {faces + face} tag={face} took=1033ns")
    if says_what_matched:
        step += [f"matched {face} {(rank - offset) % RANKS} tag={face}" for face, offset in enumerate(FACE_OFFSETS)]
    step += [f"wait {' '.join(map(str, range(2 * faces)))} took=80412ns", "allreduce bytes=8 took=20950ns"]
    yield f"fabricast-trace 1\nranks {RANKS}\nrank {rank} host=n{rank // 64}\n"
    yield "".join(f"{line}\n" for line in step) * STENCIL_STEPS
    yield "end\n"


def write_traces(folder: Path) -> None:
    for name, awaited in (("steps.goal", "rs"), ("loose.goal", "r")):
        with Path(folder, name).open("w") as schedule:
            schedule.writelines(goal_shifts(RANKS, 300, awaited))
    for name, says_what_matched in (("recorded", True), ("wildcards", False)):
        Path(folder, name).mkdir()
        for rank in range(RANKS):
            Path(folder, name, f"{rank}.trace").write_text("".join(recorded_stencil(rank, says_what_matched)))
    otf2 = measure(["pkg-config", "--cflags", "--libs", "otf2"]).output.split()
    measure(["cc", str(Path(__file__).with_name("stencil_otf2.c").resolve()), "-o", "stencil_otf2", *otf2], folder)
    measure(["./stencil_otf2", "score-p", str(RANKS), str(STENCIL_STEPS)], folder)
