"""What else the site reported around one alert."""

from triage.records import Decision
from triage.store import Store
from wazuh_integration.alert import HostKind


def hosts_until(store: Store, seq: int) -> int:
    """How many hosts had reported by that alert, of those whose alerts are still stored."""
    sql = """SELECT count(DISTINCT key) FROM records
             WHERE key != '' AND EXISTS (SELECT 1 FROM alerts WHERE host = records.id AND seq <= ?)"""
    return int(store.value(sql, seq))


def neighbours(store: Store, decision: Decision, seconds: float, most: int) -> list[Decision]:
    """The alerts of the same host within that time of it, oldest first. In a cloud tenant, those of the same actor.

    Only `most` alerts on each side are looked at, so a flood costs no more than a quiet hour.
    """
    alert, found = decision.alert, []
    for (host,) in store.run("SELECT id FROM records WHERE key = ?", alert.host.key).fetchall():
        for side in ("seq < ? ORDER BY seq DESC", "seq > ? ORDER BY seq"):
            found += store.alerts.select(f"host = ? AND {side} LIMIT ?", host, decision.seq, most)
    whole_host = alert.host.kind is HostKind.AGENT
    near = (each for each in found if abs(each.alert.time - alert.time) <= seconds)
    return sorted((each for each in near if whole_host or each.alert.subject == alert.subject), key=lambda e: e.seq)
