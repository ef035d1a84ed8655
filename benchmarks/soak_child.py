"""Starts the service for benchmarks/soak.py again and again, each time as a fork, so that no start pays for imports.

For each line on standard input it forks `wazuh-triage serve`, prints the fork's process id and, once that has ended,
its exit code. The forks' wall clock is the machine's plus the seconds in a file that the soak writes.
"""

import mmap
import os
import struct
import sys
import time
from pathlib import Path


def shift_clock(offset_file: Path) -> None:
    real_time = time.time
    with offset_file.open("rb") as file:
        offset = mmap.mmap(file.fileno(), 8, prot=mmap.PROT_READ)
    time.time = lambda: real_time() + struct.unpack_from("d", offset)[0]


def main(config_file: str, offset_file: str) -> None:
    # This comes before the imports, because modules keep `time.time` as a default argument.
    shift_clock(Path(offset_file))
    import onnxruntime  # noqa: F401

    import triage.service.main  # noqa: F401
    from triage.cli.serve import serve
    from triage.config import load_config

    # The first reading of a config is several times as slow as the next.
    load_config(Path(config_file))
    for _ in sys.stdin:
        if not (pid := os.fork()):
            # A group of its own, so that a kill also ends whatever the service has started.
            os.setpgid(0, 0)
            os.dup2(2, 1)
            serve(["--config", config_file])
        os.setpgid(pid, pid)
        print(pid, flush=True)
        # It is reaped only when the soak has finished with it, so that its id cannot pass to another process.
        sys.stdin.readline()
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
