"""Arguments in, Markdown out."""

import os
import platform
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path

PICTURES = Path(__file__).parents[1] / "docs/pictures"


def arguments(description: str | None, data: bool = False) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the data folder that docs/accuracy.md describes")
    return parser


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_machine() -> None:
    names = [line.partition(": ")[2] for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line]
    print(
        f"{len(os.sched_getaffinity(0))} cores of {names[0] if names else platform.machine()}, "
        f"Python {platform.python_version()}"
    )
