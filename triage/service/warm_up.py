"""Learns a site's routine from its archives before the first start, so that the first day is already quiet."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from foundation.errors import InputError
from foundation.history import DAY
from model.scorer import Scorer
from triage.config import Config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.runner import Runner
from triage.engine.site import Site
from triage.learning.registry import bundle_in_force
from triage.phrases import counted, duration, one_line
from triage.reports.cases import Case, cases_of
from triage.store import Store
from triage.store.marks import FOLLOWER_POSITION, LAST_SEQ, WARM_UP_SEQ
from triage.store.state import operator, service_store
from triage.store.statistics import Period
from triage.upgrade import upgrade
from wazuh_integration.sources.files import bounded_lines, read_lines
from wazuh_integration.sources.follower import archives, end_of

_MOST_ATTACKS, _MOST_ROUTINES = 15, 25
# Most routine is learnt in about a week. The cards of at most three days after that show what is to come.
_LEARNING_DAYS, _RECENT_DAYS = 7, 3


def _history(log: Path, since: float, end: int) -> Iterator[bytes]:
    """The archives, and the log up to `end`. What Wazuh writes meanwhile is left for the service to post."""
    with log.open("rb") as file:
        yield from read_lines(archives(log, since))
        for line in bounded_lines(file):
            if file.tell() > end:
                return
            yield line


def learn_from_archives(config: Config, files: Sequence[Path], days: int, now: float) -> list[str]:
    store, site = service_store(config), Site(config)
    totals = store.totals()
    if totals["forwarded"] + totals["suppressed"]:
        raise InputError(
            f"{config.state}: the service has already decided alerts. A warm-up must come before its first start."
        )
    upgrade(config, store)
    if not files and not config.alerts_log:
        raise InputError("Name the files to learn from, or set `alerts_log` in the config.")
    end = end_of(Path(config.alerts_log))
    if not files:
        FOLLOWER_POSITION.write(store, msgspec.json.encode(end).decode())
    scorer = Scorer(bundle_in_force(config, store), config.device)
    runner = Runner(lambda: Pipeline(config, store, site, scorer, tells=False, counts=False, returns_fields=False))
    try:
        for lines in batches(
            read_lines(files) if files else _history(Path(config.alerts_log), now - days * DAY, end.offset)
        ):
            runner.process(lines)
    finally:
        WARM_UP_SEQ.write(store, LAST_SEQ.read(store))
    store.audit.record(operator(), "warm-up", now, alerts=LAST_SEQ.read(store))
    return list(_findings(store, config.zone, now))


def _findings(store: Store, zone: ZoneInfo, now: float) -> Iterator[str]:
    counts = store.statistics.during(Period())
    first, last = counts.span()
    days = (last - first) / DAY
    cards = [case for case in cases_of(store, counts, now) if case.notified is not None]
    yield f"Learnt from {counted(LAST_SEQ.read(store), 'alert')} over {days:.1f} days. Nothing was posted."
    if days >= 1:
        recent_days = min(max(days - _LEARNING_DAYS, 1), _RECENT_DAYS)
        recent = sum((case.notified or 0) >= last - recent_days * DAY for case in cards)
        yield (
            f"Expect about {counted(round(recent / recent_days), 'card')} a day, "
            f"going by the last {duration(recent_days * DAY)}."
        )
    if round(days) < _LEARNING_DAYS:
        yield "That is too short to learn all that is routine. Expect fewer cards after about a week of alerts."
    yield from _likely_attacks(cards, zone)
    yield from _routines(store)


def _likely_attacks(cards: Sequence[Case], zone: ZoneInfo) -> Iterator[str]:
    if not cards:
        return
    yield f"\nLikely attacks: {counted(len(cards), 'incident')} in this history would have had a card. The gravest:"
    yield from (f"  {one_line(case.line(zone))}" for case in cards[:_MOST_ATTACKS])
    if len(cards) > _MOST_ATTACKS:
        yield f"  and {len(cards) - _MOST_ATTACKS:,} more, which `wazuh-triage report` shows."
    yield (
        "They are history, and stay out of the analysts' queue. What scored as an attack is not suppressed until an "
        "analyst has cleared it. Answer them together on the Review page of `wazuh-triage console`, or one by one in "
        "Slack with `/triage incident NUMBER`."
    )


def _routines(store: Store) -> Iterator[str]:
    if earned := store.tuning.earned():
        yield (
            f"\n{counted(len(earned), 'kind')} of alert became routine. "
            "An intruder may already be in this history, so read them:"
        )
        yield from (f"{each.id:>5}  {each.describe()}" for each in earned[:_MOST_ROUTINES])
        yield "See all with `wazuh-triage routine list`, and refuse one with `wazuh-triage routine reject NUMBER`."
