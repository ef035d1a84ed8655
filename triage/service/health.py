"""What is wrong with the running service, for /health, `status`, the log and the heartbeat."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from slack_bot.delivery.lanes import DISK_TROUBLE
from triage.store import Store
from triage.store.health import WriteFailureFlag, cannot_write, store_problems

log = logging.getLogger(__name__)
_RETRY_S, _PUBLISH_EVERY_S = 2.0, 0.25


class Health:
    def __init__(self, store: Store, stop: threading.Event) -> None:
        self._store, self._stop = store, stop
        self._flag = WriteFailureFlag(store.path.parent)
        self._watched: list[Callable[[], Iterable[str]]] = []
        self._problems: dict[str, str] = {}
        # The workers whose latest write failed.
        self._not_writing: set[str] = set()
        self._changing = threading.Lock()
        self._logged: list[str] = []
        self._stored: list[str] | None = None

    def watch(self, problems: Callable[[], Iterable[str]]) -> None:
        """For a part that keeps its own problems. Empty ones are left out."""
        self._watched.append(problems)

    def set(self, name: str, problem: str) -> None:
        """An empty problem means that it has passed."""
        self._problems[name] = problem

    def set_writing(self, worker: str, works: bool) -> None:
        with self._changing:
            if works == (worker in self._not_writing):
                self._not_writing ^= {worker}
                self._flag.set(self.cannot_write)

    @property
    def cannot_write(self) -> bool:
        return bool(self._not_writing)

    def problems(self) -> list[str]:
        disk = [cannot_write(self._store.path.parent)] if self.cannot_write else []
        watched = [problem for problems in self._watched for problem in problems()]
        return list(filter(None, [*disk, *self._problems.copy().values(), *watched]))

    @contextmanager
    def surviving_the_disk(self, worker: str) -> Iterator[None]:
        """A full or busy disk passes. Nothing is acknowledged meanwhile, so nothing is lost."""
        try:
            yield
        except DISK_TROUBLE as error:
            if worker not in self._not_writing:
                log.error("The %s worker cannot write: %s", worker, error)
            self.set_writing(worker, False)
            self._stop.wait(_RETRY_S)
        else:
            self.set_writing(worker, True)

    def run(self, stop: threading.Event) -> None:
        """On a thread of its own, so that a slow job does not leave `status` out of date."""
        self.publish()
        while not stop.wait(_PUBLISH_EVERY_S):
            self.publish()

    def publish(self) -> None:
        """Log new problems, and leave them all where other processes can read them."""
        problems = self.problems()
        for problem in problems:
            if problem not in self._logged:
                log.warning("Unhealthy: %s", problem)
        self._logged = problems
        with self.surviving_the_disk("health"):
            # While writes fail, this one is tried again and again, and so notices when there is room again.
            if problems != self._stored or "health" in self._not_writing:
                store_problems(self._store, problems)
                self._stored = problems
