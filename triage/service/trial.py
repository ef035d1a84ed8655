"""The process in which `crashes.py` tries alerts that may have killed the service. It stores nothing."""

import os
import pickle
import resource
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from model.scorer import Scorer
from triage.config import Config
from triage.engine.pipeline import Pipeline
from triage.engine.site import Site
from triage.learning.registry import bundle_in_force
from triage.store import Store

_MOST_EXTRA_BYTES = 1_000_000_000
# Processor time, so that a busy or paused machine puts no alert under suspicion.
_MOST_CPU_S = 30


def _limit_memory() -> None:
    """This process must run out of memory before the service, or anything else on the machine, does."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    # A lower limit that is already in force stays.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (used + _MOST_EXTRA_BYTES,) * 2)


def try_groups(config: Config, groups: Sequence[Sequence[bytes]]) -> None:
    store, site = Store(config.state), Site(config)
    scorer = Scorer(bundle_in_force(config, store), "cpu")
    _limit_memory()
    for lines in groups:
        with store.transaction(keep=False):
            pipeline = Pipeline(config, store, site, scorer, posts=not config.shadow, tells=not config.shadow)
            signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_S)
            # If the service is gone, this write fails, and the trial ends.
            os.write(sys.stdout.fileno(), b"(")
            try:
                pipeline.process(lines)
            except MemoryError:
                os._exit(1)
            except Exception:  # The service copes with an ordinary error by itself.
                pass
            os.write(sys.stdout.fileno(), b")")


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        try_groups(*pickle.load(sys.stdin.buffer))
