"""Work that takes longer than a page may. It runs on a thread of its own, and its result is kept for a while."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value")
_MOST_KEPT = 32
# A result is fresh for this many times as long as it took. So a small site's is always fresh, and a large site
# spends only a twentieth of its time on a page that somebody keeps loading.
_FRESH_FOR = 20
_FIRST_WAIT_S, _REFRESH_WAIT_S = 1.5, 0.15


class _Finished(NamedTuple):
    value: Any
    at: float
    took: float


@dataclass(frozen=True)
class Result(Generic[Value]):
    value: Value
    # The wall clock when it was worked out.
    at: float


@dataclass
class _Job:
    latest: _Finished | None = None
    running: Future[_Finished] | None = None

    def collect(self) -> _Finished | None:
        if self.running and self.running.done():
            finished, self.running = self.running, None
            self.latest = finished.result()
        return self.latest


class Background:
    """One piece of work runs at a time. Results stay in memory, so they must hold no unmasked text."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._lock, self._turn = threading.Lock(), threading.Lock()

    def result(
        self, key: Hashable, work: Callable[[], Value], wait_s: float = _FIRST_WAIT_S, fresh_s: float = 0
    ) -> Result[Value] | None:
        """None while the first result for that key is still being worked out. Raises what the work raised."""
        with self._lock:
            job = self._jobs[key] = self._jobs.pop(key, _Job())
            if len(self._jobs) > _MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
            latest = job.collect()
            is_fresh = latest and 0 <= time.time() - latest.at < max(latest.took * _FRESH_FOR, fresh_s)
            running = job.running = job.running or (None if is_fresh else self._start(work))
        if running:
            wait([running], _REFRESH_WAIT_S if latest else wait_s)
        with self._lock:
            latest = job.collect()
        return Result(latest.value, latest.at) if latest else None

    def _start(self, work: Callable[[], Any]) -> Future[_Finished]:
        future: Future[_Finished] = Future()

        def run() -> None:
            with self._turn:
                began = time.monotonic()
                try:
                    future.set_result(_Finished(work(), time.time(), time.monotonic() - began))
                except Exception as error:
                    future.set_exception(error)

        # Not a pool's thread, which would keep the service from stopping.
        threading.Thread(target=run, name="console work", daemon=True).start()
        return future
