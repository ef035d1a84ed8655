"""Counts over the alerts of a period, for digests and reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, tzinfo
from math import inf
from typing import Any, NamedTuple

from msgspec import Struct

from triage.reasons import Reason
from triage.records import Outcome
from triage.store.alerts import Alerts, decode_facts
from triage.store.database import Database
from triage.store.marks import WARM_UP_SEQ
from wazuh_integration.alert import Facts, Host, Rule

# Rows from before there were three outcomes have none. Each of their forwarded alerts was on a card.
_OUTCOME = f"coalesce(outcome, forwarded * {Outcome.NOTIFY:d})"
# Vulnerability results and our own events are not forwarded either, but nothing judged them to be harmless.
_UNJUDGED = f"reason IN ('{Reason.POSTURE.code}', '{Reason.OWN_EVENT.code}')"
_JUDGED_HARMLESS = f"NOT forwarded AND NOT {_UNJUDGED}"
_BY_SCORE = (Reason.HIGH_SCORE, Reason.LOW_SCORE, Reason.UNFAMILIAR, Reason.UNUSUAL_RATE, Reason.WEAK_SIGNS)
_SCORE_DECIDED = f"reason IN {tuple(reason.code for reason in _BY_SCORE)}"
# One host has several records if it is seen by several cluster nodes, or under several names.
_HOST = "(SELECT key FROM records WHERE id = host)"
_FAR_S = 1e12


class Period(Struct, frozen=True):
    """From `start` until just before `end`. Without either, all that is stored."""

    start: float = -inf
    end: float = inf
    # Alerts count when they arrived, and not by their own timestamps, so that a late one is in the next digest.
    # Those that a warm-up read arrived all at once, and always count by their timestamps.
    by_arrival: bool = False

    @property
    def is_bounded(self) -> bool:
        return self.end - self.start < inf

    def holds(self, time: float) -> bool:
        return self.start <= time < self.end

    def before(self) -> "Period":
        """The period of the same length that ends where this one starts."""
        return Period(2 * self.start - self.end, self.start, self.by_arrival)


class ReasonCount(NamedTuple):
    reason: str
    forwarded: bool
    alerts: int


class RuleCount(NamedTuple):
    rule: Rule
    alerts: int
    hosts: int
    latest_seq: int


class Suppressed(NamedTuple):
    """The suppressed alerts of one pattern with one reason, on one host or on all."""

    rule: Rule
    reason: str
    alerts: int
    first: float
    last: float
    top_score: float
    latest_seq: int
    hosts: int


class PatternCount(NamedTuple):
    pattern: str
    rule_record: int
    alerts: int
    level: int
    mean_score: float


class Counts:
    def __init__(self, database: Database, alerts: Alerts, period: Period) -> None:
        self._db, self._alerts, self.period = database, alerts, period
        self._warm_up_seq = WARM_UP_SEQ.read(database)
        self._in_period = self._condition()

    def _condition(self) -> str:
        period = self.period
        if period == Period():
            return "1"
        start, end = (min(max(time, -_FAR_S), _FAR_S) for time in (period.start, period.end))
        by_timestamp = f"ms >= {round(start * 1000):d} AND ms < {round(end * 1000):d}"
        if not period.by_arrival:
            return by_timestamp
        first_seq = max(self._alerts.first_seq_since(start), self._warm_up_seq + 1)
        arrived = f"seq >= {first_seq:d} AND seq < {self._alerts.first_seq_since(end):d}"
        return f"({arrived} OR {by_timestamp} AND +seq <= {self._warm_up_seq:d})" if self._warm_up_seq else arrived

    def _rows(self, columns: str, rest: str = "", *values: Any) -> list[Any]:
        return self._db.run(f"SELECT {columns} FROM alerts WHERE {self._in_period} {rest}", *values).fetchall()

    def volume(self) -> tuple[int, float]:
        """The number of alerts, and when the first of them arrived."""
        arrival = f"CASE WHEN seq <= {self._warm_up_seq:d} THEN ms / 1000 ELSE received END"
        ((count, first),) = self._rows(f"count(*), min({arrival})")
        return count, self.period.end if first is None else first

    def has_warm_up(self) -> bool:
        return bool(self._warm_up_seq and self._rows("1", "AND seq <= ? LIMIT 1", self._warm_up_seq))

    def span(self) -> tuple[float, float]:
        """The times of the earliest and latest alerts, but for a few at each end, which may be wrong."""
        skipped = min(3, self._rows("count(*)")[0][0] // 100)
        ends = [self._rows("ms", f"ORDER BY +ms {order} LIMIT 1 OFFSET ?", skipped) for order in ("ASC", "DESC")]
        return (ends[0][0][0] / 1000, ends[1][0][0] / 1000) if ends[0] else (0, 0)

    def reasons(self) -> list[ReasonCount]:
        return list(map(ReasonCount._make, self._rows("reason, forwarded, count(*)", "GROUP BY 1, 2 ORDER BY 3 DESC")))

    def incidents(self) -> dict[int, float | None]:
        """The incidents that got alerts, each with the time of the first alert that notified, if one did."""
        notified = f"min(CASE WHEN {_OUTCOME} = {Outcome.NOTIFY:d} THEN ms / 1000.0 END)"
        return dict(self._rows(f"incident, {notified}", "AND +incident IS NOT NULL GROUP BY +incident"))

    def noise(self) -> list[RuleCount]:
        """Suppressed alerts by Wazuh's rule, the commonest first."""
        rows = self._rows(
            f"rule, count(*), count(DISTINCT {_HOST}), max(seq)",
            f"AND {_JUDGED_HARMLESS} GROUP BY rule ORDER BY 2 DESC",
        )
        return [RuleCount(self._alerts.record(rule, Rule), *counts) for rule, *counts in rows]

    def suppressed(self, reason: str = "", by_host: bool = True) -> Iterator[Suppressed]:
        """They may be very many, so they are read one by one, in the order of their latest alerts."""
        host, hosts = (f"{_HOST},", "1") if by_host else ("", f"count(DISTINCT {_HOST})")
        rows = self._db.run(
            f"""SELECT rule, reason, count(*), min(ms) / 1e3, max(ms) / 1e3, max(score) / 1e6, max(seq), {hosts}
                FROM alerts WHERE {self._in_period} AND NOT forwarded AND ?1 IN ('', reason)
                GROUP BY {host} rule, pattern, reason ORDER BY 7""",
            reason,
        )
        record = self._alerts.record
        return (Suppressed._make((record(row[0], Rule), *row[1:])) for row in rows)

    def hidden_by_day(self, zone: tzinfo) -> dict[date, Counter[str]]:
        return _hidden_by_day(self._db, self._in_period, zone)

    def suppressed_patterns(self) -> list[PatternCount]:
        rows = self._rows("pattern, rule, count(*), avg(score)", f"AND {_JUDGED_HARMLESS} GROUP BY 1, 2")
        return [
            PatternCount(pattern, rule, alerts, self._alerts.record(rule, Rule).level, score / 1e6)
            for pattern, rule, alerts, score in rows
        ]

    def nth_suppressed(self, of: PatternCount, position: int) -> int | None:
        """The number of one of that pattern's alerts, counting from zero."""
        rest = f"AND {_JUDGED_HARMLESS} AND +pattern = ? AND rule = ? LIMIT 1 OFFSET ?"
        return next((seq for (seq,) in self._rows("seq", rest, of.pattern, of.rule_record, position)), None)

    def over_time(self, origin: int, bucket_s: int) -> Iterator[tuple[int, int, int]]:
        """The bucket's position after `origin`, a level and the number of alerts."""
        for bucket, rule, count in self._rows("(ms / 1000 - ?) / ?, rule, count(*)", "GROUP BY 1, 2", origin, bucket_s):
            yield bucket, self._alerts.record(rule, Rule).level, count

    def scores(self) -> dict[int, int]:
        """Alerts that their score decided, by hundredth of the score."""
        return dict(self._rows("score / 10000, count(*)", f"AND {_SCORE_DECIDED} GROUP BY 1"))

    def posture(self) -> list[tuple[Facts, int, int]]:
        """Each finding with its highest level and its number of hosts."""
        level = "(SELECT json_extract(body, '$.level') FROM records WHERE id = rule)"
        rows = self._rows(
            f"facts, max({level}), count(DISTINCT {_HOST})",
            "AND reason = ? GROUP BY facts ORDER BY 2 DESC, 3 DESC",
            Reason.POSTURE.code,
        )
        return [(decode_facts(facts), level, hosts) for facts, level, hosts in rows]

    def hosts(self) -> list[Host]:
        """The busiest first."""
        rows = self._rows("host", "GROUP BY +host ORDER BY count(*) DESC")
        return [self._alerts.record(host, tuple[str, Host])[1] for (host,) in rows]


def _hidden_by_day(database: Database, condition: str, zone: tzinfo) -> dict[date, Counter[str]]:
    """By reason. In every time zone, a day starts with a quarter of an hour."""
    days: dict[date, Counter[str]] = defaultdict(Counter)
    sql = f"SELECT ms / 900000, reason, count(*) FROM alerts WHERE {condition} AND NOT forwarded GROUP BY 1, 2"
    for quarter, reason, alerts in database.run(sql).fetchall():
        days[datetime.fromtimestamp(quarter * 900, zone).date()][reason] += alerts
    return days


class Statistics:
    def __init__(self, database: Database, alerts: Alerts) -> None:
        self._db, self._alerts = database, alerts

    def during(self, period: Period) -> Counts:
        return Counts(self._db, self._alerts, period)

    def rounds_of(self, incidents: list[int]) -> list[tuple[int, int, int, int]]:
        """Each stored one's number and round, whether it is only listed, and whether anybody has acted on it."""
        sql = """SELECT id, round, listed, EXISTS (SELECT 1 FROM actions WHERE incident = incident_index.id)
                 FROM incident_index WHERE id IN (SELECT value FROM json_each(?))"""
        return self._db.run(sql, str(incidents)).fetchall()

    def hidden_between(self, first_seq: int, last_seq: int, zone: tzinfo) -> dict[date, Counter[str]]:
        return _hidden_by_day(self._db, f"seq BETWEEN {first_seq:d} AND {last_seq:d}", zone)

    def suppressed(self, first_seq: int) -> list[int]:
        sql = f"SELECT seq FROM alerts WHERE seq >= ? AND {_JUDGED_HARMLESS}"
        return [seq for (seq,) in self._db.run(sql, first_seq)]

    def by_rule_host_and_account(self) -> list[tuple[int, int]]:
        """The latest alert of each such group and the group's size, the largest first."""
        sql = "SELECT max(seq), count(*) FROM alerts GROUP BY rule, host, account ORDER BY 2 DESC, 1"
        return self._db.run(sql).fetchall()
