"""Keeps the file's size bounded. Verdicts, their samples and the audit log are never removed."""

from dataclasses import dataclass

from foundation.history import DAY
from triage.store import raw_alerts
from triage.store.alerts import Alerts
from triage.store.arrival_times import CHECKED_SEQ, ArrivalTimes
from triage.store.database import Database
from triage.store.marks import LAST_SEQ, WARM_UP_SEQ, Mark

# Small transactions, so that scoring never waits long for the file.
_ROWS, _RAW_BATCHES, _PAGES = 20_000, 50, 1000
# Longer than anything stays routine without being seen.
_HISTORY_DAYS = 100
# How many rules, hosts and circumstances were left after they were last cleaned up.
RECORDS_KEPT = Mark("records", _ROWS)
_INCIDENTS_IN_USE = """SELECT incident FROM actions WHERE incident NOT NULL
                       UNION SELECT incident FROM outbox WHERE incident NOT NULL"""
# Their rows go with their incident. So do those of its index and keys, by triggers in the schema.
_ABOUT_INCIDENTS = ("cards", "openings", "first_seen", "webhook_states")
_LISTS_IN_USE = """SELECT route, day FROM first_seen_pages
                   WHERE id IN (SELECT page FROM first_seen UNION SELECT page FROM outbox)"""
# A sample's weight is needed while it can be reviewed, and for good once it has been.
_UNUSED_DRAWS = """NOT EXISTS (SELECT 1 FROM alerts WHERE alerts.seq = draws.seq)
                   AND seq NOT IN (SELECT alert FROM actions WHERE alert NOT NULL)"""

_IS_EVIDENCE = """coalesce(incident, 0) IN (
    SELECT id FROM incident_index WHERE NOT finished AND (opened OR (NOT listed AND last_seq > ?)))"""
# So many of the latest decisions stay whatever the limit, because they catch an alert that comes a second time.
_LATEST_KEPT = 2048
# The size limit removes alerts in steps that shrink as it comes near, so that it removes little more than it must.
_FEWEST_ROWS, _MOST_ROWS, _BYTES_AN_ALERT = 20, 5000, 4000


@dataclass
class Removed:
    """What the size limit has removed before its time."""

    decisions: int = 0
    whole_alerts: int = 0
    # Whether any of these belonged to an open incident.
    evidence: bool = False
    # Whether the limit is exceeded all the same, by what is never removed.
    still_over: bool = False


class Retention:
    def __init__(self, database: Database, alerts: Alerts) -> None:
        self._db, self._alerts = database, alerts
        self.arrival_times = ArrivalTimes(database)

    def used_bytes(self) -> int:
        pages, free, size = (self._db.value(f"PRAGMA {name}") for name in ("page_count", "freelist_count", "page_size"))
        return int((pages - free) * size)

    def prune(self, now: float, raw_days: float, alert_days: float, most_bytes: float) -> Removed:
        """`now` must be right: see `TrustedTime`."""
        db, raw_end, end = self._db, now - min(raw_days, alert_days) * DAY, now - alert_days * DAY
        self.arrival_times.mend(now)
        with db.transaction():
            # Again, for what was stored meanwhile.
            self.arrival_times.mend(now)
            db.write(f"DELETE FROM incidents WHERE updated < ? AND id NOT IN ({_INCIDENTS_IN_USE})", end)
            for table in _ABOUT_INCIDENTS:
                db.write(f"DELETE FROM {table} WHERE incident NOT IN (SELECT id FROM incidents)")
            db.write(f"DELETE FROM first_seen_pages WHERE (route, day) NOT IN ({_LISTS_IN_USE})")
            db.write("UPDATE rejected SET line = x'' WHERE received < ? AND line != x''", raw_end)
            db.write("DELETE FROM rejected WHERE received < ?", end)
            # A feed that was last heard before it was first heard has its time from a clock that was behind.
            db.write("DELETE FROM feeds WHERE last < ? AND first <= last", end)
            db.write("DELETE FROM history WHERE touched < ?", now - _HISTORY_DAYS * DAY)
        while self._drop_raws(self._first_kept(raw_end), raw_end):
            pass
        while self._drop_alerts(self._first_kept(end), end):
            pass
        db.write(f"DELETE FROM draws WHERE {_UNUSED_DRAWS}")
        return self.limit_size(most_bytes)

    def limit_size(self, most_bytes: float) -> Removed:
        """The oldest alerts go first, and those of open incidents last. It needs no clock."""
        db, removed = self._db, Removed()
        for evidence in (False, True):
            after = 0
            while (excess := self.used_bytes() - most_bytes) > 0:
                step = min(max(int(excess / _BYTES_AN_ALERT), _FEWEST_ROWS), _MOST_ROWS)
                if not (after := self._remove_oldest(after, step, evidence, removed)):
                    break
        removed.still_over = excess > 0
        if db.value("SELECT count(*) FROM records") > 2 * RECORDS_KEPT.read(db):
            self._drop_records()
        while db.value("PRAGMA freelist_count") > _PAGES:
            with db.transaction():
                for _ in range(_PAGES):
                    db.run("PRAGMA incremental_vacuum(1)").fetchall()
        return removed

    def _remove_oldest(self, after: int, most: int, evidence: bool, removed: Removed) -> int:
        """Returns the last alert that it came to, or zero if there is none."""
        db = self._db
        sql = f"SELECT seq FROM alerts WHERE seq > ? AND ({_IS_EVIDENCE}) = ? ORDER BY seq LIMIT ?"
        seqs: list[int] = [seq for (seq,) in db.run(sql, after, WARM_UP_SEQ.read(db), evidence, most).fetchall()]
        if not seqs:
            return 0
        with db.transaction():
            whole_alerts, last = raw_alerts.remove(db, seqs), LAST_SEQ.read(db) - _LATEST_KEPT
            decisions = [(seq,) for seq in seqs if seq <= last]
            db.write_many("DELETE FROM alerts WHERE seq = ?", decisions)
        removed.whole_alerts += whole_alerts
        removed.decisions += len(decisions)
        removed.evidence |= evidence and bool(whole_alerts or decisions)
        return seqs[-1]

    def _first_kept(self, end: float) -> int:
        """An alert whose time has not been checked yet is never too old."""
        return min(self._alerts.first_seq_since(end), CHECKED_SEQ.read(self._db) + 1)

    def _drop_records(self) -> None:
        """Rules and hosts that no alert has any more. The long search is made outside the transaction."""
        db, last_seq = self._db, LAST_SEQ.read(self._db)
        used = " UNION ".join(f"SELECT {name} FROM alerts WHERE seq > ?1" for name in ("rule", "host", "circumstances"))
        unused = {number for (number,) in db.run(f"SELECT id FROM records WHERE id NOT IN ({used})", 0)}
        with db.transaction():
            unused -= {number for (number,) in db.run(used, last_seq)}
            db.write_many("DELETE FROM records WHERE id = ?", [(number,) for number in unused])
            RECORDS_KEPT.write(db, max(db.value("SELECT count(*) FROM records"), _ROWS))
            self._alerts.forget_cached_ids()

    def _drop_raws(self, before_seq: int, before_time: float) -> int:
        oldest = "SELECT last_seq FROM raws WHERE last_seq < ? AND received < ? ORDER BY last_seq LIMIT ?"
        sql = f"DELETE FROM raws WHERE last_seq IN ({oldest})"
        return self._db.write(sql, before_seq, before_time, _RAW_BATCHES).rowcount

    def _drop_alerts(self, before_seq: int, before_time: float) -> int:
        oldest = "SELECT seq FROM alerts WHERE seq < ? AND received < ? ORDER BY seq LIMIT ?"
        return self._db.write(f"DELETE FROM alerts WHERE seq IN ({oldest})", before_seq, before_time, _ROWS).rowcount
