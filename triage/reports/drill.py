"""The drill's results in words, and the job that adds them to the digest once a week."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from threading import Thread

from foundation.history import DAY
from triage.config import Config
from triage.drill import DrillResult, run_drill
from triage.messages import Item, Message
from triage.phrases import counted
from triage.reasons import plain_reason
from triage.records import Outcome, Priority
from triage.reports.digest import last_due
from triage.reports.pages import pages, section
from triage.store import Store
from triage.store.marks import Mark

log = logging.getLogger(__name__)
# No card is open in a drill, so no attack can merely join one.
_HEADINGS = {
    Outcome.SUPPRESS: "Would be hidden",
    Outcome.LIST: "Would only be listed",
    Outcome.NOTIFY: "Would notify",
}
_DRILLED = Mark("drilled", 0.0)
# A little under a week, so that a clock change does not put the drill off for a day.
_PAUSE_S = 6.5 * DAY


def drill_summary(results: Sequence[DrillResult]) -> str:
    counts = Counter(result.outcome for result in results)
    return (
        f"Of {counted(len(results), 'synthetic attack')}, {counts[Outcome.NOTIFY]} would notify, "
        f"{counts[Outcome.LIST]} would be listed and {counts[Outcome.SUPPRESS]} would be hidden"
    )


def drill_sections(results: Sequence[DrillResult]) -> Iterator[Item]:
    """The worst outcome first."""
    for outcome, heading in _HEADINGS.items():
        yield from section(heading, (_line(result) for result in results if result.outcome == outcome))


def _line(result: DrillResult) -> str:
    shown = result.shown
    where = "a made-up host" if result.invented_host else shown.host + (f" as {shown.account}" if shown.account else "")
    why = ". ".join(map(plain_reason, result.reasons))
    if result.outcome == Outcome.SUPPRESS:
        why += f" (Wazuh's rule {shown.rule_id}: {shown.description.rstrip('.')})"
    for rule, findings in result.excused.items():
        why += f". The rule {rule} excuses these findings: {', '.join(findings)}"
    return f"{result.technique} {result.name}, on {where}. {why}"


def drill_messages(results: Sequence[DrillResult]) -> list[Message]:
    """Only what would not notify is spelt out."""
    unnoticed = [result for result in results if result.outcome != Outcome.NOTIFY]
    summary = Item(f"{drill_summary(results)}. Nothing real happened. `wazuh-triage drill` shows them all.")
    return pages("Digest: the weekly drill", [summary, *drill_sections(unnoticed)])


class WeeklyDrill:
    """Runs with the service's first digest and then once a week, in a thread of its own."""

    def __init__(self, config: Config, store: Store) -> None:
        self._config, self._store = config, store
        self._thread: Thread | None = None

    def start_if_due(self, now: float) -> None:
        last = _DRILLED.read(self._store)
        if not 0 < last <= now:
            _DRILLED.write(self._store, now - _PAUSE_S)
        elif last_due(self._config, now) > last + _PAUSE_S and not (self._thread and self._thread.is_alive()):
            _DRILLED.write(self._store, last_due(self._config, now))
            self._thread = Thread(target=self._run, args=(now,), name="drill")
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, now: float) -> None:
        try:
            messages = drill_messages(run_drill(self._config, self._store))
        except Exception:  # The service must go on, and the lead must not take silence for a drill that was passed.
            log.exception("The weekly drill failed")
            messages = [Message("The weekly drill failed. Run `wazuh-triage drill` to see why.")]
        # The store keeps a connection for each thread, and this thread ends here.
        with closing(self._store), self._store.transaction():
            for message in messages:
                self._store.outbox.queue_message(message, now, self._config.digest.channel, Priority.UNFAMILIAR)
