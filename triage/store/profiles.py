"""Sums up some alerts of one host or account: what recurs, and where it logged on."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from triage.store import Store
from wazuh_integration.alert import Host, Rule

_AMONG = "FROM alerts WHERE seq IN (SELECT value FROM json_each(?))"
_SPAN = "count(*), min(ms) / 1000.0, max(ms) / 1000.0"


class Recurrence(NamedTuple):
    """The alerts in which the same account did the same thing."""

    latest_seq: int
    days: int
    hosts: int
    alerts: int
    first: float
    last: float


class Logons(NamedTuple):
    host: Host
    account: str
    origin: str
    failed: bool
    alerts: int
    first: float
    last: float


def recurrences(store: Store, numbers: Sequence[int]) -> list[Recurrence]:
    sql = f"""SELECT max(seq), count(DISTINCT ms / 86400000), count(DISTINCT host), {_SPAN} {_AMONG}
              GROUP BY habit, rule"""
    return list(map(Recurrence._make, store.run(sql, json.dumps(numbers)).fetchall()))


def logons(store: Store, numbers: Sequence[int]) -> list[Logons]:
    """The latest first."""
    sql = f"SELECT rule, host, account, source, {_SPAN} {_AMONG} GROUP BY rule, host, account, source"
    found: dict[tuple[str, str, str, bool], Logons] = {}
    for rule, number, account, origin, alerts, first, last in store.run(sql, json.dumps(numbers)).fetchall():
        groups = " ".join(store.alerts.record(rule, Rule).groups)
        if (failed := "authentication_fail" in groups) or "authentication_success" in groups:
            host = store.alerts.record(number, tuple[str, Host])[1]
            if same := found.get(key := (host.key, account.lower(), origin, failed)):
                alerts, first, last = alerts + same.alerts, min(first, same.first), max(last, same.last)
            found[key] = Logons(host, account, origin, failed, alerts, first, last)
    return sorted(found.values(), key=lambda each: -each.last)
